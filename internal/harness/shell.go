package harness

import (
	"path/filepath"
	"regexp"
	"strings"
)

// ShellWords quotes each word for sh.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// An upgrade may delete the program that an install or a run names. So each
// command below, FixedHookLine apart, then runs the meanwhile on PATH.

// ProgramWord returns one word for sh that names the program.
func ProgramWord(executable string) string {
	return `"$(command -v ` + ShellWords(executable) + ` || echo meanwhile)"`
}

// HookLine returns a command line for sh that succeeds silently even if the
// program is missing or dies: exit status 2, which is Go's for a crash, would
// tell the harness to refuse the tool call. The payload is read in any case,
// so that the harness sees no broken pipe. Unlike ProgramWord it costs no subshell.
func HookLine(executable, harness string) string {
	return ShellWords(executable, "hook", harness) + " 2>/dev/null || " + FixedHookLine("meanwhile", harness)
}

// FixedHookLine is a HookLine that tries no other program.
func FixedHookLine(executable, harness string) string {
	return ShellWords(executable) + HookMark(harness)
}

// InVersionFolder reports whether a program lies below a folder that is plainly
// one version's own, such as 1.2.0 or meanwhile-v1.2.0.
func InVersionFolder(executable string) bool {
	return regexp.MustCompile(`/([^/]*meanwhile[-_@])?v?\d+\.\d+[^/]*/`).MatchString(filepath.ToSlash(executable))
}

// HookMark is how the hook line of every release ends, after the program.
func HookMark(harness string) string {
	return " 'hook' '" + harness + "' 2>/dev/null || cat >/dev/null 2>&1 || true"
}
