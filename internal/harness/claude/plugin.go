package claude

import (
	"fmt"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// hookTimeout, in seconds, is the harness's own bound on a hook. Ours return
// long before it unless the machine itself is stalled.
const hookTimeout = 5

// pluginDescription is how an install knows its own manifest: it must not change.
const pluginDescription = "Shows what agents are doing, and why"

type jsonObject = map[string]any

func serverEntry(executable string) jsonObject {
	argv := harness.ServerCommand(executable, name)
	// Without alwaysLoad a slow start would change the tool list mid-run.
	return jsonObject{"command": argv[0], "args": argv[1:], "alwaysLoad": true}
}

// heldTools matches the calls at whose hooks the harness must wait: meanwhile
// answers for them, or has to know of them before a child starts.
const heldTools = `Agent|Task|` + handbackTool + `|mcp__.*meanwhile.*`

// pluginFiles returns the plugin that attaches meanwhile. Only a hook that
// never answers may be async: what one says for a child reaches the parent.
func pluginFiles(executable string) []harness.File {
	command := func(async bool) []jsonObject {
		hook := jsonObject{"type": "command", "command": harness.HookLine(executable, name), "timeout": hookTimeout}
		if async {
			hook["async"] = true
		}
		return []jsonObject{hook}
	}
	hooks := jsonObject{}
	for hook := range handlers() {
		hooks[hook] = []jsonObject{{"hooks": command(false)}}
	}
	for _, hook := range []string{"PreToolUse", "PostToolUse"} {
		hooks[hook] = []jsonObject{
			{"matcher": "^(" + heldTools + ")$", "hooks": command(false)},
			{"matcher": "^(?!(" + heldTools + ")$)", "hooks": command(true)},
		}
	}
	file := func(path, mark string, content jsonObject) harness.File {
		return harness.File{Path: path, Mark: mark, Content: append(harness.Encode(content, "  "), '\n')}
	}
	return []harness.File{
		file("hooks/hooks.json", harness.HookMark(name), jsonObject{"hooks": hooks, "modules": []string{"./mod.ts"}}),
		{Path: modPath, Mark: modMark, Content: modFile(executable), Later: true},
		file(".mcp.json", "\"meanwhile\": {\n      \"alwaysLoad\": true,\n      \"args\": [", jsonObject{"mcpServers": jsonObject{"meanwhile": serverEntry(executable)}}),
		file(".claude-plugin/plugin.json", pluginDescription, jsonObject{"name": "meanwhile", "description": pluginDescription}),
	}
}

// writePlugin returns a folder that holds the plugin.
func writePlugin(env harness.Env) (string, error) {
	files := pluginFiles(env.Executable)
	dir := env.Home.Plugin(name, fmt.Append(nil, files))
	for _, f := range files {
		if err := home.WriteNew(filepath.Join(dir, f.Path), f.Content); err != nil {
			return "", err
		}
	}
	return dir, nil
}
