//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	piadapter "github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

const piWindow = 100_000 // tokens

// pi has pi-subagents. Its blocking child runs in the parent's process, unless
// there are several, which takes a workflow and a process for each.
var pi = &harness{
	name:       "pi",
	adapter:    piadapter.Adapter(),
	ready:      `tmux extended-keys`, // a warning that ends its start-up; 0.86.1 drops an earlier Enter
	keepsCards: true,
	print:      func(prompt string) []string { return []string{"-p", prompt} },
	shell: func(command string) scripted.Call {
		return scripted.Call{Name: "bash", Input: object{"command": command}}
	},
	tellsOutput: true,
	write: func(path, content string) scripted.Call {
		return scripted.Call{Name: "write", Input: object{"path": path, "content": content}}
	},
	edit: func(path, line, with string) []scripted.Step {
		return []scripted.Step{scripted.Do(scripted.Call{Name: "edit", Input: object{"path": path, "edits": []object{{"oldText": line, "newText": with}}}})}
	},
	allowEdits: func(w *world) {
		for agent := range w.script {
			definition := piFile(w, "agents", agent+".md")
			w.write(definition, strings.Replace(w.read(definition), "tools: ", "tools: write, edit, ", 1))
		}
	},
	setPrices: func(w *world, input, cached, output float64) {
		models, cost := piFile(w, "models.json"), fmt.Sprintf(`"cost":{"input":%g,"cacheRead":%g,"cacheWrite":0,"output":%g},`, input, cached, output)
		w.write(models, strings.Replace(w.read(models), `"id":`, cost+`"id":`, 1))
	},
	delegate: func(agent string, background bool) scripted.Call {
		return scripted.Call{Name: "subagent", Input: object{"agent": agent, "task": piTask(agent), "async": background}}
	},
	delegateAll: func(agents []string) scripted.Step {
		var tasks string
		for _, agent := range agents {
			tasks += fmt.Sprintf("{ key: %q, agent: %[1]q, task: %q }, ", agent, piTask(agent))
		}
		step := scripted.Do(scripted.Call{Name: "subagent", Input: object{"workflow": true, "async": false}})
		step.Text = "```js workflow\nreturn (await runs.all([" + tasks + "])).map((run) => run.output);\n```"
		return step
	},
	setUp: func(w *world) {
		setUpPi(w, object{"packages": []string{filepath.Join(w.h.dir, "..", "node_modules", "pi-subagents")}})
		for agent := range w.script {
			definePiAgent(w, agent, "You do as you are asked.")
		}
	},
}

// piOldest is the oldest Pi that is supported, with the stand-in for Gentle Agents.
var piOldest = func() *harness {
	h := withGentle(pi)
	h.tool = "pi-oldest"
	return h
}()

// withGentle returns h with a stand-in for Gentle Agents in place of pi-subagents.
func withGentle(h *harness) *harness {
	gentle := *h
	gentle.delegateAll = nil
	gentle.delegate = func(agent string, background bool) scripted.Call {
		mode := map[bool]string{false: "task", true: "background"}[background]
		return scripted.Call{Name: "subagent_run", Input: object{"agent": "worker", "task": piTask(agent), "label": label(agent), "mode": mode}}
	}
	gentle.setUp = func(w *world) {
		standIn, err := filepath.Abs("testdata/gentle.ts")
		must(w.t, err)
		setUpPi(w, object{"extensions": []string{standIn}})
	}
	return &gentle
}

func piTask(agent string) string { return scripted.Tag(agent) + " do the task" }

func piFile(w *world, names ...string) string {
	return filepath.Join(w.home, ".pi", "agent", filepath.Join(names...))
}

func setUpPi(w *world, extra object) {
	// Compiling Pi anew is most of a scenario's time.
	w.env = append(w.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0", "NODE_COMPILE_CACHE="+filepath.Join(w.h.dir, "..", "compiled"))
	w.write(piFile(w, "models.json"), object{"providers": object{"scripted": object{
		"baseUrl": w.model.URL, "api": "anthropic-messages", "apiKey": dummyKey,
		"models": []object{{"id": "m1", "reasoning": true, "contextWindow": piWindow, "maxTokens": 8000}},
	}}})
	settings := object{
		"defaultProvider": "scripted", "defaultModel": "m1", "quietStartup": true, "cacheWarming": "off",
		"retry": object{"baseDelayMs": 50}, "compaction": object{"keepRecentTokens": 10},
	}
	maps.Copy(settings, extra)
	w.write(piFile(w, "settings.json"), settings)
}

func definePiAgent(w *world, name, body string) {
	w.write(piFile(w, "agents", name+".md"), fmt.Sprintf("---\nname: %s\ndescription: For tests\ntools: read, bash\n---\n%s\n", name, body))
}
