//go:build e2e

package e2e

import (
	"maps"
	"path/filepath"

	opencodeadapter "github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

const opencodeWindow = 100_000 // tokens

var opencode = &harness{
	name:          "opencode",
	adapter:       opencodeadapter.Adapter(),
	ready:         `Build · m1`,
	logsToError:   true,
	confirmEscape: "again to interrupt",
	diesOfSIGTERM: true,
	print:         func(prompt string) []string { return []string{"run", "--title", "Test", prompt} },
	shell: func(command string) scripted.Call {
		return scripted.Call{Name: "bash", Input: object{"command": command, "description": "Run a command"}}
	},
	describes:   true,
	tellsOutput: true,
	write: func(path, content string) scripted.Call {
		return scripted.Call{Name: "write", Input: object{"filePath": path, "content": content}}
	},
	edit: func(path, line, with string) []scripted.Step {
		return []scripted.Step{scripted.Do(scripted.Call{Name: "edit", Input: object{"filePath": path, "oldString": line, "newString": with}})}
	},
	setPrices: func(w *world, input, cached, output float64) {
		model := object{"cost": object{"input": input, "cache_read": cached, "output": output}}
		// OpenCode merges this with the user's config.
		w.write("opencode.json", object{"provider": object{"scripted": object{"models": object{"m1": model}}}})
	},
	delegate: func(agent string, background bool) scripted.Call {
		call := opencodeTask(agent, "general")
		call.Input["background"] = background
		return call
	},
	setUp: func(w *world) {
		w.env = append(w.env,
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=1", "npm_config_offline=true")
		// With this it does not set about installing its plugin package.
		w.write(opencodeFile(w, "node_modules", ".keep"), "")
		w.write(opencodeFile(w, "package-lock.json"), object{"packages": object{"": object{"dependencies": object{"@opencode-ai/plugin": "*"}}}})
		opencodeConfig(w, nil)
	},
}

func opencodeTask(agent, agentType string) scripted.Call {
	return scripted.Call{Name: "task", Input: object{
		"description": label(agent), "prompt": scripted.Tag(agent) + " do the task", "subagent_type": agentType,
	}}
}

func opencodeFile(w *world, names ...string) string {
	return filepath.Join(w.home, ".config", "opencode", filepath.Join(names...))
}

// opencodeConfig writes the user's config. The provider "blocks" speaks
// Anthropic's API, where a text ends before the next tool call is seen.
func opencodeConfig(w *world, extra object) {
	model := object{"limit": object{"context": opencodeWindow, "output": 4000}}
	provider := func(npm string) object {
		return object{"npm": npm, "options": object{"baseURL": w.model.URL + "/v1", "apiKey": dummyKey}, "models": object{"m1": model, "m2": model}}
	}
	config := object{
		"model": "scripted/m1", "share": "disabled", "snapshot": false,
		"provider": object{"scripted": provider("@ai-sdk/openai-compatible"), "blocks": provider("@ai-sdk/anthropic")},
	}
	maps.Copy(config, extra)
	w.write(opencodeFile(w, "opencode.json"), config)
}
