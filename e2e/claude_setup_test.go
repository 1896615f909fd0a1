//go:build e2e

package e2e

import (
	"path/filepath"

	claudeadapter "github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

var claude = &harness{
	name:    "claude",
	adapter: claudeadapter.Adapter(),
	ready:   `❯`,
	print:   func(prompt string) []string { return []string{"-p", prompt} },
	shell: func(command string) scripted.Call {
		return scripted.Call{Name: "Bash", Input: object{"command": command, "description": "Run a command"}}
	},
	describes: true,
	write: func(path, content string) scripted.Call {
		return scripted.Call{Name: "Write", Input: object{"file_path": path, "content": content}}
	},
	edit: func(path, line, with string) []scripted.Step {
		return []scripted.Step{readFile(path), scripted.Do(scripted.Call{Name: "Edit", Input: object{"file_path": path, "old_string": line, "new_string": with}})}
	},
	allowEdits: func(w *world) {
		claudeSettings(w, object{"permissions": object{"defaultMode": "acceptEdits", "allow": []string{"Bash(sh *)", "Bash(echo *)"}}})
	},
	delegate: func(agent string, background bool) scripted.Call {
		call := claudeAgent(agent, "general-purpose")
		call.Input["run_in_background"] = background
		return call
	},
	setUp: func(w *world) {
		w.env = append(w.env,
			"CLAUDE_CONFIG_DIR="+filepath.Join(w.home, ".claude"), "ANTHROPIC_BASE_URL="+w.model.URL, "ANTHROPIC_API_KEY="+dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=2",
			// Its 1.5 s is enough for a hook's real deadline, and not for the one that build sets.
			"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS=5000",
			// Without this the interactive program puts every child in the background.
			"CLAUDE_CODE_FORK_SUBAGENT=0")
		w.write(filepath.Join(w.home, ".claude", ".claude.json"), object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{dummyKey[len(dummyKey)-20:]}, "rejected": []string{}},
			"projects":               object{w.project: object{"hasTrustDialogAccepted": true}},
		})
		claudeSettings(w, nil)
	},
}

func claudeAgent(agent, agentType string) scripted.Call {
	return scripted.Call{Name: "Agent", Input: object{
		"description": label(agent), "prompt": scripted.Tag(agent) + " do the task", "subagent_type": agentType, "run_in_background": false,
	}}
}

// claudeSettings writes the user's settings. They do not allow meanwhile's tools.
func claudeSettings(w *world, extra object) string {
	settings := object{"permissions": object{"defaultMode": "default", "allow": []string{"Bash(sh *)", "Bash(echo *)", "Bash(sleep *)"}}}
	for key, value := range extra {
		settings[key] = value
	}
	path := filepath.Join(w.home, ".claude", "settings.json")
	w.write(path, settings)
	return path
}
