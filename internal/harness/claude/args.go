package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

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
		return slices.Concat([]string{flag, value}, args)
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
