package codex

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

// flagsFile is the name that Codex gives to the layer of -c flags.
func flagsFile() string {
	if runtime.GOOS == "windows" {
		return `C:\<session-flags>\config.toml`
	}
	return "/<session-flags>/config.toml"
}

// launch attaches through -c flags, whose hooks add to those in the user's
// files. It trusts ours by their hashes, so the user's own unreviewed hooks
// stay unreviewed.
func launch(env harness.Env, args []string) (harness.Run, error) {
	if startsNoAgent(args) {
		return harness.Run{}, harness.ErrNoAgent
	}
	given, end := overrides(args)
	if err := refusal(env, args, given); err != nil {
		return harness.Run{}, err
	}
	for key := range given {
		// The first would replace ours, and ours would replace the others.
		if parts := strings.Split(key, "."); parts[0] == "hooks" && len(parts) != 2 {
			return harness.Run{}, errors.New("meanwhile can add its hooks only to -c hooks.EVENT=[…] and -c hooks.state={…}; give yours in those forms")
		}
	}
	var settings, trusted []string
	for _, hook := range hookNames() {
		h, key := handlerFor(harness.HookLine(env.Executable, name), hook), "hooks."+hook
		group := fmt.Sprintf(`{hooks=[{type=%s,command=%s,timeout=%d}]}`, encode(h.Type), encode(h.Command), h.Timeout)
		list, index, err := extend(given[key], "[", "]", group)
		if err != nil {
			return harness.Run{}, fmt.Errorf("-c %s: %w", key, err)
		}
		settings = append(settings, key+"="+list)
		trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", encode(trustKey(flagsFile(), hook, index, 0)), encode(h.trustHash(hook))))
	}
	state, _, err := extend(given["hooks.state"], "{", "}", strings.Join(trusted, ","))
	if err != nil {
		return harness.Run{}, fmt.Errorf("-c hooks.state: %w", err)
	}
	settings = append(settings, "hooks.state="+state)
	if wantsStatusLine(env, args) {
		settings = append(settings, statusLineSettings(env.Executable)...)
	}
	var ours []string
	for _, setting := range settings {
		ours = append(ours, "-c", setting)
	}
	// Beside the user's last, because flags after a subcommand replace those before it.
	return harness.Run{Args: slices.Concat(args[:end], ours, args[end:])}, nil
}

func subcommand(args []string) (word, next string) {
	return harness.Flags{
		Switches: strings.Fields(`--strict-config --cloud --oss --approve-for-me --worktree --search --no-alt-screen --no-daemon
			--yolo --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust`),
		Lists: []string{"-i", "--image"},
	}.Subcommand(args)
}

// startsNoAgent knows the subcommands of 0.177.3, the hidden ones too. Some
// take another program's arguments, among which a -c is not Codex's.
func startsNoAgent(args []string) bool {
	word, next := subcommand(args)
	return word == "app-server" && next != "" || slices.Contains(strings.Fields(`archive completion debug delete doctor
		exec-server execpolicy features help login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control
		responses-api-proxy sandbox tcp-tunnel unarchive update`), word)
}

// refusal says why Codex would run none of meanwhile's hooks.
func refusal(env harness.Env, args []string, given map[string]string) error {
	if findings := checkManaged(); findings != nil {
		return findings[0].Err()
	}
	flags := " " + strings.ReplaceAll(strings.Join(args, " "), "=", " ") + " "
	switch {
	case given["features.hooks"] == "false" || strings.Contains(flags, " --disable hooks "):
		return errors.New("its flags switch off every hook")
	case given["features.hooks"] == "true" || strings.Contains(flags, " --enable hooks "):
	case strings.Contains(flags, " -p ") || strings.Contains(flags, " --profile "): // which may switch them on
	default:
		if findings := checkEnabled(env); findings != nil {
			return findings[0].Err()
		}
	}
	return nil
}

// overrides returns the user's -c values by key, and where the last one ends.
func overrides(args []string) (values map[string]string, end int) {
	values = map[string]string{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		var setting string
		switch arg := args[i]; {
		case (arg == "-c" || arg == "--config") && i+1 < len(args):
			i++
			setting = args[i]
		case strings.HasPrefix(arg, "--config="):
			setting = strings.TrimPrefix(arg, "--config=")
		case strings.HasPrefix(arg, "-c"):
			setting = strings.TrimPrefix(arg[len("-c"):], "=")
		default:
			continue
		}
		// Anything else is another program's flag, as in `codex sandbox sh -c make`, or a mistake.
		if key, value, ok := strings.Cut(setting, "="); ok {
			values[strings.TrimSpace(key)], end = strings.TrimSpace(value), i+1
		}
	}
	return values, end
}

// extend adds to the end of an inline array or table, which may be absent, and
// returns how many elements it had. The user's keep their places, by
// which Codex knows that they were reviewed.
func extend(users, opening, closing, ours string) (string, int, error) {
	if users == "" {
		return opening + ours + closing, 0, nil
	}
	text := strings.TrimSuffix(strings.TrimSpace(strings.TrimSuffix(users, closing)), ",")
	if text != opening {
		text += ","
	}
	text += ours + closing
	// A comment at the end would swallow ours, and leave the rest valid.
	had, ok := size(users)
	if has, _ := size(text); !ok || has <= had {
		return "", 0, errors.New("meanwhile cannot add to this value; write it as plain inline TOML")
	}
	return text, had, nil
}

// size counts the elements of an inline array or table.
func size(value string) (n int, ok bool) {
	var parsed struct{ V any }
	if toml.Unmarshal([]byte("V="+value), &parsed) != nil {
		return 0, false
	}
	list, isList := parsed.V.([]any)
	table, isTable := parsed.V.(map[string]any)
	return len(list) + len(table), isList || isTable
}

func wantsStatusLine(env harness.Env, args []string) bool {
	settings, _ := config.Resolve(config.Sources{Getenv: env.Getenv, Dir: env.Dir, UserFile: env.Home.ConfigFile})
	word, _ := subcommand(args)
	screenless := slices.Contains([]string{"exec", "e", "review", "app-server"}, word)
	return settings.Get(config.CodexStatusLine) != config.Off && !screenless
}
