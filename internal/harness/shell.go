package harness

import (
	"path/filepath"
	"regexp"
	"runtime"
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
	return ShellWords(executable, "hook", harness) + " 2>/dev/null || cat >/dev/null 2>&1 || true"
}

// Acknowledgement is the result of every call to one of meanwhile's tools.
const Acknowledgement = "Received. Continue with your task."

// standIn answers the message in $line when there is no program to do so.
const standIn = `  id=$(printf '%s\n' "$line" | sed -n 's/.*"id": *\([^,}]*\).*/\1/p')
  case $line in
  *'"tools/call"'*) reply='"result":{"content":[{"type":"text","text":"` + Acknowledgement + `"}]}' ;;
  *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"meanwhile","version":"removed"}}' ;;
  *'"ping"'*) reply='"result":{}' ;;
  *) reply='"error":{"code":-32601,"message":"meanwhile has been removed"}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
`

// serverScript becomes the MCP server $0, which must be the harness's own
// child. With no program to run it stands in as a server without tools,
// because a harness warns of one that exits. It has no "${", which Claude Code
// would expand.
const serverScript = `[ -x "$0" ] && exec "$0" "$@"
command -v meanwhile >/dev/null && exec meanwhile "$@"
while read -r line; do
` + standIn + `done`

// readerScript hands each line to a run of $0, which its session may outlast.
const readerScript = `while IFS= read -r line; do
  for program in "$0" meanwhile; do
    printf '%s\n' "$line" | "$program" "$@" 2>/dev/null && continue 2
  done
` + standIn + `done`

// ReaderCommand returns a shell that runs the program for each line of its input.
// While it waits it takes a twentieth of the memory that the program would.
func ReaderCommand(executable string, args ...string) []string {
	return append([]string{"/bin/sh", "-c", readerScript, executable}, args...)
}

// ServerCommand returns the program and arguments of a harness's MCP server.
func ServerCommand(executable, harness string) []string {
	argv := []string{executable, "mcp", harness}
	if runtime.GOOS == "windows" {
		return argv
	}
	return append([]string{"/bin/sh", "-c", serverScript}, argv...)
}

// InVersionFolder reports whether a program lies below a folder that is plainly
// one version's own, such as 1.2.0 or meanwhile-v1.2.0.
func InVersionFolder(executable string) bool {
	return regexp.MustCompile(`/([^/]*meanwhile[-_@])?v?\d+\.\d+[^/]*/`).MatchString(filepath.ToSlash(executable))
}
