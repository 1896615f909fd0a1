package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// launch attaches through a plugin, whose hooks add to the user's. The status
// line is the one thing that a plugin cannot bring, and the harness takes only
// the last --settings, so the user's are merged with ours.
func launch(env harness.Env, args []string) ([]string, error) {
	plugin, err := writePlugin(env)
	if err != nil {
		return nil, err
	}
	ours := []string{"--plugin-dir", plugin}
	if opts := options(args); slices.Contains(opts, "-p") || slices.Contains(opts, "--print") {
		return slices.Concat(ours, args), nil
	}

	source := "{}"
	if given := flagValues(args, "--settings"); len(given) > 0 {
		source = given[len(given)-1]
	}
	text := inlineOrFile(source, env.Dir)
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &settings) != nil || settings == nil {
		return slices.Concat(ours, args), nil // the harness says what is wrong with them
	}
	if settings["statusLine"], err = statusLineSetting(env, usersStatusLine(env, args, text)); err != nil {
		return nil, err
	}
	if !isInline(source) && settings["permissions"] != nil {
		settings["permissions"] = anchorRules(settings["permissions"], filepath.Dir(absolute(source, env.Dir)))
	}
	merged, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if isInline(source) {
		return slices.Concat(ours, withFlag(args, "--settings", string(merged))), nil
	}
	// A file may hold keys, which must not move to the command line for all to see.
	path := env.Home.Session(os.Getpid(), "settings.json")
	return slices.Concat(ours, withFlag(args, "--settings", path)), home.WriteFile(path, merged)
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

// usersStatusLine returns the statusLine setting that would apply without
// meanwhile, given the text of the user's --settings.
func usersStatusLine(env harness.Env, args []string, given string) gjson.Result {
	sources := []string{"user", "project", "local"}
	if values := flagValues(args, "--setting-sources"); len(values) > 0 {
		sources = strings.Split(strings.ReplaceAll(values[len(values)-1], " ", ""), ",")
	}
	texts := []string{given}
	for _, file := range settingsFiles(env) {
		if slices.Contains(sources, file.source) {
			texts = append(texts, settingsText(file.path))
		}
	}
	return firstStatusLine(texts...)
}

// statusLineSetting may go on the command line for all to see. So the user's
// command is kept in a file, and of the rest only numbers and switches are copied.
func statusLineSetting(env harness.Env, users gjson.Result) (json.RawMessage, error) {
	words := []string{env.Executable, "status-line", name}
	if chain := chainOf(users); chain.Command != "" {
		data, err := json.Marshal(chain)
		if err != nil {
			return nil, err
		}
		path := env.Home.Session(os.Getpid(), "chain.json")
		if err := home.WriteFile(path, data); err != nil {
			return nil, err
		}
		words = append(words, path)
	}
	kept := jsonObject{}
	for key, value := range harness.Members(users) {
		if value.Type == gjson.Number || value.IsBool() {
			kept[key] = json.RawMessage(value.Raw)
		}
	}
	return withCommand(kept, harness.ShellWords(words...)+" 2>/dev/null || true"), nil
}
