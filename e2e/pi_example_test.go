//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// newPiExampleWorld has the subagent extension from Pi's own examples, and a main agent that calls it once.
func newPiExampleWorld(t *testing.T, input object, script scripted.Script) *world {
	script["main"] = scripted.Part{Steps: []scripted.Step{scripted.Do(scripted.Call{Name: "subagent", Input: input})}}
	w := newWorld(t, pi, script)
	example := filepath.Join(pi.dir, "..", "node_modules", "@earendil-works", "pi-coding-agent", "examples", "extensions", "subagent", "index.ts")
	setUpPi(w, object{"extensions": []string{example}})
	return w
}

func TestPiExampleChildrenAreSubagents(t *testing.T) {
	t.Parallel()
	kid := object{"agent": "kid", "task": piTask("kid")}
	for name, c := range map[string]struct {
		input     object
		installed bool
	}{
		"parallel, installed": {object{"tasks": []object{kid, {"agent": "sibling", "task": piTask("sibling")}}}, true},
		"chain, under run":    {object{"chain": []object{kid, {"agent": "sibling", "task": "{previous} " + piTask("sibling")}}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newPiExampleWorld(t, c.input, scripted.Script{
				"kid":     {Persona: scripted.TextOnly, Steps: []scripted.Step{pi.blocked("long"), pi.echo("two")}},
				"sibling": {},
			})
			w.env = append(w.env, onlyReminders)
			command := w.attached()
			if c.installed {
				w.meanwhile("install", "pi")
				command = []string{"pi"}
			}
			p := w.startCommand("env", append(command, pi.print(scripted.Tag("main")+" go")...)...)
			w.waitBlocked("long")
			w.waitActivity("main", meanwhile.PhaseWaitingSubagents)
			w.ask("kid")
			w.release("long")
			p.finish()
			w.waitAnswers("kid", 1)
			equal(t, "agents", len(w.agents()), 3)
			for _, child := range []string{"kid", "sibling"} {
				a := w.agent(child)
				equal(t, child, []any{a.Parent, a.Background, a.State}, []any{w.agent("main").ID, false, meanwhile.StateDone})
			}
			w.wantRealResult("main", "sibling")
			for path, content := range w.ourFiles() {
				if strings.Contains(content, "do the task") {
					t.Errorf("%s holds a task", path)
				}
			}
		})
	}
}

func TestPiExampleAsksBeforeItRunsAProjectsAgent(t *testing.T) {
	t.Parallel()
	w := newPiExampleWorld(t, object{"agent": "kid", "task": piTask("kid"), "agentScope": "project", "cwd": "inner"}, scripted.Script{
		"kid": {Steps: []scripted.Step{scripted.Do(pi.shell("cd .. && sh wait.sh long"))}},
	})
	w.write("inner/.pi/agents/kid.md", "---\nname: kid\ndescription: For tests\n---\nWork.\n")
	s := w.open().prompt()
	s.waitFor("Run project-local agents")
	w.waitState("main", meanwhile.StateNeedsInput)
	s.press("Enter")
	w.waitBlocked("long")
	s.waitFor(`Waiting for kid · Running`)
	s.press("Escape")
	equal(t, "the child's state", w.waitEnded("kid"), meanwhile.StateCancelled)
}
