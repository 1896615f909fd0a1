//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"

	geminiadapter "github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// geminiPolicy is the user's: any other command asks first.
const geminiPolicy = `[[rule]]
toolName = "run_shell_command"
commandPrefix = ["sh", "echo"]
decision = "allow"
priority = 100

[[rule]]
toolName = "write_todos"
decision = "allow"
priority = 100

[[rule]]
toolName = "run_shell_command"
commandPrefix = ["rmdir"]
decision = "deny"
priority = 200
`

var gemini = &harness{
	name:         "gemini",
	adapter:      geminiadapter.Adapter(),
	blockingOnly: true,
	dropsEnter:   true,
	ready:        `Type your message`,
	beforeEnter:  []string{"End"}, // in 0.72.0, Enter within 30 ms of a character is a new line
	listsHooks:   true,
	print:        func(prompt string) []string { return []string{"-p", prompt} },
	shell: func(command string) scripted.Call {
		return scripted.Call{Name: "run_shell_command", Input: object{"command": command, "description": "Run a command"}}
	},
	describes: true,
	write: func(path, content string) scripted.Call {
		return scripted.Call{Name: "write_file", Input: object{"file_path": path, "content": content}}
	},
	edit: func(path, line, with string) []scripted.Step {
		input := object{"file_path": path, "instruction": "Replace " + line, "old_string": line, "new_string": with}
		return []scripted.Step{scripted.Do(scripted.Call{Name: "replace", Input: input})}
	},
	allowEdits: func(w *world) {
		w.write(filepath.Join(w.home, ".gemini", "policies", "edits.toml"), "[[rule]]\ntoolName = [\"write_file\", \"replace\"]\ndecision = \"allow\"\npriority = 100\n")
	},
	delegate: func(agent string, _ bool) scripted.Call {
		return scripted.Call{Name: "invoke_agent", Input: object{"agent_name": agent, "prompt": scripted.Tag(agent) + " do the task"}}
	},
	setUp: func(w *world) {
		w.env = append(w.env, "GEMINI_API_KEY="+dummyKey, "GOOGLE_GEMINI_BASE_URL="+w.model.URL,
			"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=true",
			"COLORTERM=truecolor", // or it warns on stderr
			// Compiling the program is most of its start-up.
			"NODE_COMPILE_CACHE="+filepath.Join(w.h.dir, "..", "compiled"))
		w.write(filepath.Join(w.home, ".gemini", "settings.json"), object{
			"security":  object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":   object{"usageStatisticsEnabled": false},
			"telemetry": object{"enabled": false},
			"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2},
			"tools":     object{"useRipgrep": false},
			"model":     object{"name": "gemini-2.5-pro"},
			"ui":        object{"showSpinner": false, "hideBanner": true, "hideTips": true},
		})
		w.write(filepath.Join(w.home, ".gemini", "policies", "tests.toml"), geminiPolicy)
		for agent := range w.script {
			defineGeminiAgent(w, agent, "You do as you are asked.")
		}
	},
}

// defineGeminiAgent writes one of the user's agents. A project's would need approval.
func defineGeminiAgent(w *world, name, body string) {
	w.write(filepath.Join(w.home, ".gemini", "agents", name+".md"), fmt.Sprintf("---\nname: %s\ndescription: For tests\n---\n%s\n", name, body))
}
