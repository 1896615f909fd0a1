//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	codexadapter "github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// codexYield, in milliseconds, keeps a blocked command's call open for a whole test.
const codexYield = 120_000

// codex has the newer agent tools, and runs the others from a script.
var codex = &harness{
	name:    "codex",
	adapter: codexadapter.Adapter(),
	ready:   `GPT-.* · \S*project`,
	print:   func(prompt string) []string { return []string{"exec", "--skip-git-repo-check", prompt} },
	shell:   func(command string) scripted.Call { return codexScript(codexCommand(command)) },
	write: func(path, content string) scripted.Call {
		return codexApply("*** Add File: " + path + "\n" + prefixLines("+", content))
	},
	edit: func(path, line, with string) []scripted.Step {
		return []scripted.Step{scripted.Do(codexApply("*** Update File: " + path + "\n@@\n" + prefixLines("-", line) + prefixLines("+", with)))}
	},
	delegate: func(agent string, _ bool) scripted.Call {
		return scripted.Call{Name: "collaboration.spawn_agent", Input: object{"message": scripted.Tag(agent) + " do the task", "task_name": agent, "fork_turns": "none"}}
	},
	await:       &scripted.Call{Name: "collaboration.wait_agent", Input: object{"timeout_ms": codexYield}},
	review:      codexReview,
	logsToError: true,
	setUp: func(w *world) {
		w.env = append(w.env, "CODEX_HOME="+filepath.Join(w.home, ".codex"), "SCRIPTED_KEY="+dummyKey, "MEANWHILE_CODEX_STATUS_LINE=on")
		w.write(codexConfig(w), fmt.Sprintf(`# The user's own comment.
model = "gpt-6.2-sol"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false, shell_snapshot = false }
tools.update_plan.enabled = true
tui.animations = false
tui.disable_paste_burst = true
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 2
[projects.%q]
trust_level = "trusted"
`, w.model.URL, w.project))
	},
}

func codexConfig(w *world) string { return filepath.Join(w.home, ".codex", "config.toml") }

func codexScript(statements ...string) scripted.Call {
	pragma := fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\n", codexYield)
	return scripted.Call{Name: "exec", Input: object{"script": pragma + strings.Join(statements, "\n")}}
}

func codexCommand(command string) string {
	return fmt.Sprintf("text(await tools.exec_command({cmd: %q, yield_time_ms: %d}));", command, codexYield)
}

func codexPatch(body string) string { return "*** Begin Patch\n" + body + "*** End Patch" }

func codexApply(body string) scripted.Call {
	return codexScript(fmt.Sprintf("text(await tools.apply_patch(%q));", codexPatch(body)))
}

func prefixLines(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

// codexReview trusts every hook in the files as a user's review does, by the
// keys and hashes that Codex itself gives.
func codexReview(w *world) {
	server := w.command("codex", "app-server")
	in, err := server.StdinPipe()
	must(w.t, err)
	out, err := server.StdoutPipe()
	must(w.t, err)
	must(w.t, server.Start())
	fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, w.project)
	lines := bufio.NewScanner(out)
	for lines.Scan() && gjson.Get(lines.Text(), "id").Int() != 2 {
		continue // a notification, or the answer to the first request
	}
	config, err := os.ReadFile(codexConfig(w))
	must(w.t, err)
	for _, hook := range gjson.Get(lines.Text(), `result.data.0.hooks.#(trustStatus=="untrusted")#`).Array() {
		config = fmt.Appendf(config, "[hooks.state.%q]\ntrusted_hash = %q\n", hook.Get("key").Str, hook.Get("currentHash").Str)
	}
	in.Close()
	must(w.t, server.Wait())
	w.write(codexConfig(w), string(config))
}
