package harness

import "strings"

// ShellWords quotes each word for sh.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// HookLine returns a command line for sh that succeeds silently even if the
// program is missing or dies: exit status 2, which is Go's for a crash, would
// tell the harness to refuse the tool call. The payload is read in any case,
// so that the harness sees no broken pipe.
func HookLine(executable, harness string) string {
	return ShellWords(executable, "hook", harness) + " 2>/dev/null || cat >/dev/null 2>&1 || true"
}
