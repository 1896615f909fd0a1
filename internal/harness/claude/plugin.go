package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// hookTimeout, in seconds, is the harness's own bound on a hook. Ours return
// long before it unless the machine itself is stalled.
const hookTimeout = 5

// pluginDescription is how an install knows its own manifest: it must not change.
const pluginDescription = "Shows what agents are doing, and why"

type jsonObject = map[string]any

// serverScript becomes the MCP server $0, which must be the harness's own
// child. If that program is gone, it stands in as a server without tools,
// because the harness warns of one that exits. It has no "${", which the
// harness would expand.
const serverScript = `[ -x "$0" ] && exec "$0" "$@"
while read -r line; do
  id=$(printf '%s\n' "$line" | sed -n 's/.*"id": *\([^,}]*\).*/\1/p')
  case $line in
  *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"meanwhile","version":"removed"}}' ;;
  *'"ping"'*) reply='"result":{}' ;;
  *) reply='"error":{"code":-32601,"message":"meanwhile has been removed"}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done`

func serverEntry(executable string) jsonObject {
	argv := []string{executable, "mcp", name}
	if runtime.GOOS != "windows" {
		argv = append([]string{"/bin/sh", "-c", serverScript}, argv...)
	}
	// Without alwaysLoad a slow start would change the tool list mid-run.
	return jsonObject{"command": argv[0], "args": argv[1:], "alwaysLoad": true}
}

// pluginFiles returns the plugin that attaches meanwhile. Its hooks are
// synchronous: what an async hook says for a child reaches the parent.
func pluginFiles(executable string) []harness.File {
	hooks := jsonObject{}
	for hook := range handlers() {
		hooks[hook] = []jsonObject{{"hooks": []jsonObject{{"type": "command", "command": harness.HookLine(executable, name), "timeout": hookTimeout}}}}
	}
	file := func(path, mark string, content jsonObject) harness.File {
		return harness.File{Path: path, Mark: mark, Content: append(harness.Encode(content, "  "), '\n')}
	}
	return []harness.File{
		file("hooks/hooks.json", harness.HookMark(name), jsonObject{"hooks": hooks}),
		file(".mcp.json", "\"meanwhile\": {\n      \"alwaysLoad\": true,\n      \"args\": [", jsonObject{"mcpServers": jsonObject{"meanwhile": serverEntry(executable)}}),
		file(".claude-plugin/plugin.json", pluginDescription, jsonObject{"name": "meanwhile", "description": pluginDescription}),
	}
}

// writePlugin returns a folder that holds the plugin.
func writePlugin(env harness.Env) (string, error) {
	files := pluginFiles(env.Executable)
	dir := env.Home.Plugin(name, fmt.Append(nil, files))
	for _, f := range files {
		path := filepath.Join(dir, f.Path)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := home.WriteFile(path, f.Content); err != nil {
			return "", err
		}
	}
	return dir, nil
}
