package claude

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

// launch attaches through a plugin, whose hooks add to the user's. What a
// plugin cannot bring goes in --settings, merged with the user's because the
// harness takes only the last.
//
// A session that goes to the background keeps its flags for as long as it can
// be respawned, and loses its process and its environment. So the flags hold
// meanwhile's settings, and name nothing that ends with this process.
func launch(env harness.Env, args []string) (harness.Run, error) {
	if startsNoAgent(args) {
		return harness.Run{}, harness.ErrNoAgent
	}
	removeAbandonedCopies(env)
	source := "{}"
	if given := flagValues(args, "--settings"); len(given) > 0 {
		source = given[len(given)-1]
	}
	text := inlineOrFile(source, env.Dir)
	given, _ := harness.ParseObject([]byte(text))
	loaded := append([]loadedSettings{{flagSource, given}}, loadSettings(sourcesOf(env, args))...)
	if err := refusal(env, args, loaded); err != nil {
		return harness.Run{}, err
	}
	plugin, err := writePlugin(env)
	if err != nil {
		return harness.Run{}, err
	}
	var settings map[string]json.RawMessage
	// If they cannot be parsed, the harness says what is wrong with them.
	if hasSwitch(args, "-p", "--print") || json.Unmarshal([]byte(text), &settings) != nil || settings == nil {
		return harness.Run{Args: harness.WithFlags(args, "--plugin-dir", plugin)}, nil
	}

	run := harness.Run{HasSettings: true}
	settings["statusLine"], settings["env"] = statusLineSetting(env, loaded), variables(env, loaded)
	if !isInline(source) && settings["permissions"] != nil {
		settings["permissions"] = anchorRules(settings["permissions"], filepath.Dir(absolute(source, env.Dir)))
	}
	value := string(harness.Encode(settings, ""))
	if !isInline(source) {
		// A file may hold keys, which must not move to the command line for all to see.
		if run.Copy, err = writeCopy(env, value); err != nil {
			return harness.Run{}, err
		}
		value = run.Copy
	}
	run.Args = harness.WithFlags(withFlag(args, "--settings", value), "--plugin-dir", plugin)
	return run, nil
}

// flagSource stands for the path of the user's --settings.
const flagSource = "--settings"

// sourcesOf returns the files that a run loads, other than managed ones.
func sourcesOf(env harness.Env, args []string) []settingsFile {
	if hasSwitch(args, "--restricted") {
		return nil
	}
	files := settingsFiles(env)
	if values := flagValues(args, "--setting-sources"); len(values) > 0 {
		sources := strings.Split(strings.ReplaceAll(values[len(values)-1], " ", ""), ",")
		files = slices.DeleteFunc(files, func(f settingsFile) bool { return !slices.Contains(sources, f.source) })
	}
	return files
}

// refusal says why the harness would refuse meanwhile's plugin, or run none of its hooks.
func refusal(env harness.Env, args []string, loaded []loadedSettings) error {
	for _, flag := range []string{"--bare", "--safe-mode"} {
		if hasSwitch(args, flag) {
			return errors.New(flag + " switches off meanwhile's hooks")
		}
	}
	managed := loadSettings(managedFiles(env))
	if findings := slices.Concat(checkSideloading(managed), checkHooks(managed, loaded)); len(findings) > 0 {
		return findings[0].Err()
	}
	return nil
}

// variables returns the "env" of the user's --settings with meanwhile's
// settings added. One that this run lacks is emptied, or a background session
// would inherit it from whichever run started the harness's daemon.
func variables(env harness.Env, loaded []loadedSettings) json.RawMessage {
	merged := editable(loaded[0].values["env"])
	ours := config.AgentVariables(env.Getenv)
	ours["MEANWHILE_HOME"] = env.Getenv("MEANWHILE_HOME")
	for variable, value := range ours {
		if users, _ := decide(loaded, "env", variable); value != "" || !users.Exists() {
			merged[variable] = value
		}
	}
	return harness.Encode(merged, "")
}

// anchorRules keeps the meaning of rules such as Read(/secrets/**), whose
// path is relative to the folder of the settings file, in a copy elsewhere.
func anchorRules(permissions json.RawMessage, dir string) json.RawMessage {
	var lists map[string]json.RawMessage
	if json.Unmarshal(permissions, &lists) != nil {
		return permissions
	}
	literal := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(strings.TrimSuffix(filepath.ToSlash(dir), "/"))
	for _, key := range []string{"allow", "ask", "deny"} {
		var rules []string
		if json.Unmarshal(lists[key], &rules) != nil {
			continue
		}
		for i, rule := range rules {
			tool, pattern, _ := strings.Cut(rule, "(")
			takesPath := slices.Contains([]string{"Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep"}, tool)
			if takesPath && strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//") {
				rules[i] = tool + "(/" + literal + pattern
			}
		}
		lists[key], _ = json.Marshal(rules) // strings always encode
	}
	anchored, _ := json.Marshal(lists) // it was just decoded
	return anchored
}

// statusLineSetting may go on the command line for all to see. So a command
// in one of the user's files is named by that file, and of the rest of the
// setting only numbers and switches are copied.
func statusLineSetting(env harness.Env, loaded []loadedSettings) json.RawMessage {
	program, words := harness.ProgramWord(env.Executable), []string{"status-line", name}
	kept, chain := jsonObject{}, harness.Chain{}
	for _, s := range loaded {
		users := usersStatusLine(s.values)
		if !users.IsObject() {
			continue
		}
		if s.path == flagSource {
			return installedStatusLine(program, fromOtherFile, users, expectsMod(env))
		}
		words, chain = append(words, absolute(s.path, env.Dir)), chainOf(users)
		for key, value := range harness.Members(users) {
			if value.Type == gjson.Number || value.IsBool() {
				kept[key] = json.RawMessage(value.Raw)
			}
		}
		break
	}
	command := program + " " + harness.ShellWords(words...) + " 2>/dev/null || true"
	return withCommand(kept, harness.Chain{Command: command, RefreshSeconds: refreshFor(chain, expectsMod(env))})
}
