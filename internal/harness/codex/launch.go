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
func launch(env harness.Env, args []string) ([]string, error) {
	given, end := overrides(args)
	for key := range given {
		// The first would replace ours, and ours would replace the others.
		if parts := strings.Split(key, "."); parts[0] == "hooks" && len(parts) != 2 {
			return nil, errors.New("meanwhile can add its hooks only to -c hooks.EVENT=[…] and -c hooks.state={…}; give yours in those forms")
		}
	}
	var settings, trusted []string
	for _, hook := range hookNames() {
		h, key := handlerFor(env.Executable, hook), "hooks."+hook
		group := fmt.Sprintf(`{hooks=[{type=%s,command=%s,timeout=%d}]}`, encode(h.Type), encode(h.Command), h.Timeout)
		list, index, err := extend(given[key], "[", "]", group)
		if err != nil {
			return nil, fmt.Errorf("-c %s: %w", key, err)
		}
		settings = append(settings, key+"="+list)
		trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", encode(trustKey(flagsFile(), hook, index, 0)), encode(h.trustHash(hook))))
	}
	state, _, err := extend(given["hooks.state"], "{", "}", strings.Join(trusted, ","))
	if err != nil {
		return nil, fmt.Errorf("-c hooks.state: %w", err)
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
	return slices.Concat(args[:end], ours, args[end:]), nil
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
	screenless := slices.ContainsFunc(args, func(arg string) bool { return arg == "exec" || arg == "e" || arg == "review" })
	return settings.Get(config.CodexStatusLine) != config.Off && !screenless
}
