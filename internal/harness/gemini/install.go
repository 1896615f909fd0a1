package gemini

import (
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// extensionName is also the name of every hook, which settings can switch off.
	extensionName = "meanwhile"
	extensionDir  = "extensions/" + extensionName
	// description is how an install knows its own manifest: it must not change.
	description = "Tells meanwhile what agents are doing"
	// hookTimeoutMs is the harness's own bound on a hook. Ours return long
	// before it unless the machine itself is stalled.
	hookTimeoutMs = 5000
)

// Setup returns how Gemini CLI is attached for good.
func Setup() harness.Setup {
	return harness.Setup{
		Name: name, Title: "Gemini CLI", Oldest: "0.72.0",
		Limits: []string{
			"subagents are never asked to check in",
			"its own screen has no row; use `meanwhile watch` or `meanwhile line`",
			"only Gemini 2 models have a todo tool to take steps from",
			"a retry shows only once its next attempt starts",
		},
		Places: places, Check: check,
	}
}

// places has none for a project: the harness loads only the user's extensions.
func places(env harness.Env, project bool) []harness.Place {
	if project {
		return nil
	}
	hooks := jsonObject{}
	for hook := range handlers() {
		hooks[hook] = []jsonObject{{"hooks": []jsonObject{{
			"type": "command", "name": extensionName, "timeout": hookTimeoutMs,
			"command": "export " + pidVariable + "=$PPID; " + harness.HookLine(env.Executable, name),
		}}}}
	}
	return []harness.Place{{
		Root: configDir(env), Receipt: extensionDir + "/.install.json",
		Files: []harness.File{
			extensionFile("hooks/hooks.json", harness.HookMark(name), jsonObject{"hooks": hooks}),
			extensionFile("gemini-extension.json", description, jsonObject{"name": extensionName, "version": "1.0.0", "description": description}),
		},
	}}
}

func extensionFile(path, mark string, content jsonObject) harness.File {
	return harness.File{Path: extensionDir + "/" + path, Mark: mark, Content: append(harness.Encode(content, "  "), '\n')}
}
