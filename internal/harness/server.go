package harness

import "runtime"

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
// It takes the program's name where it can, so as not to pass for a tool's process.
const readerScript = `{ printf %s "${0##*/}" >/proc/self/comm; } 2>/dev/null
while IFS= read -r line; do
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
