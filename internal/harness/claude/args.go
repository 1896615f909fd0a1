package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// startsNoAgent knows the subcommands of 2.1.358, the hidden ones too, other
// than agents. Remote Control starts agents, but refuses flags for them.
func startsNoAgent(args []string) bool {
	word, _ := harness.Flags{
		Switches: strings.Fields(`--verbose --chrome --no-chrome --ide --strict-mcp-config --bare --safe-mode
			--dangerously-skip-permissions --allow-dangerously-skip-permissions`),
		Lists: strings.Fields(`--add-dir --betas --file --mcp-config --tools
			--allowedTools --allowed-tools --disallowedTools --disallowed-tools`),
	}.Subcommand(args)
	return slices.Contains(strings.Fields(`accept-program attach auth auto-mode daemon doctor edit-permission-rules gateway
		import install kill logs mcp plugin plugins project purge respawn rm sandbox self-hosted-runner setup-token stop
		ultrareview update upgrade remote-control rc remote sync bridge`), word)
}

func hasSwitch(args []string, spellings ...string) bool {
	return slices.ContainsFunc(options(args), func(arg string) bool { return slices.Contains(spellings, arg) })
}

// options returns the arguments before "--", after which all is prompt.
func options(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i]
	}
	return args
}

// findFlag returns the values of a flag, and where the last of them is.
func findFlag(args []string, flag string) (values []string, last int) {
	opts := options(args)
	for i := 0; i < len(opts); i++ {
		if value, joined := strings.CutPrefix(opts[i], flag+"="); joined {
			values, last = append(values, value), i
		} else if opts[i] == flag && i+1 < len(opts) {
			i++
			values, last = append(values, opts[i]), i
		}
	}
	return values, last
}

func flagValues(args []string, flag string) []string {
	values, _ := findFlag(args, flag)
	return values
}

// withFlag gives a flag a value in place of its last. It moves no argument: a
// flag such as --add-dir takes every word up to the next flag, a prompt included.
func withFlag(args []string, flag, value string) []string {
	values, last := findFlag(args, flag)
	if len(values) == 0 {
		return harness.WithFlags(args, flag, value)
	}
	args = slices.Clone(args)
	args[last] = strings.TrimSuffix(args[last], values[len(values)-1]) + value
	return args
}

// inlineOrFile returns the JSON that a flag's value is or names. A pipe is
// left unread, for the harness.
func inlineOrFile(value, dir string) string {
	if isInline(value) {
		return value
	}
	return settingsText(absolute(value, dir))
}

func settingsText(path string) string {
	text, _ := harness.ReadSettings(path)
	return text
}

func isInline(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }

func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
