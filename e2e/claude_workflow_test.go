//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// workflowWorld runs two agents at once, which is all that Claude Code allows on a small machine.
func workflowWorld(t *testing.T, first, second string, afterwards scripted.Step, script scripted.Script) *world {
	source := "export const meta = {name: 'sweep', description: 'Sweep the code', phases: []}\n" +
		"return await parallel([() => agent(" + first + "), () => agent(" + second + ")])"
	script["main"] = scripted.Part{Steps: []scripted.Step{scripted.Do(scripted.Call{Name: "Workflow", Input: object{"script": source}}), afterwards}}
	w := newWorld(t, claude, script)
	claudeSettings(w, object{"permissions": object{"allow": []string{"Bash(sh *)", "Workflow"}}})
	return w
}

const plainAgent = `'[[plain]] do the task', {label: 'Task of plain'}`

func TestClaudeWorkflowAgentsCheckInAndEnd(t *testing.T) {
	t.Parallel()
	const typedAgent = `'[[typed]] do the task', {label: 'Task of typed', schema: {type: 'object', properties: {result: {type: 'string'}}}}`
	for _, mode := range []string{"default", "auto"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			quiet := map[string]*scripted.Gate{"plain": scripted.NewGate(), "typed": scripted.NewGate()}
			read, result := readFile("wait.sh"), scripted.Do(scripted.Call{Name: "StructuredOutput", Input: object{"result": scripted.Result("typed")}})
			w := workflowWorld(t, plainAgent, typedAgent, scripted.Step{Text: "It is under way."}, scripted.Script{
				"plain": {Persona: scripted.Prose, Steps: []scripted.Step{read, read.After(quiet["plain"]), read}},
				"typed": {Persona: scripted.ByTool, Steps: []scripted.Step{read, read.After(quiet["typed"]), read, result}},
			})
			w.env = append(w.env, onlyReminders)
			w.open("--permission-mode", mode).prompt()
			for name, gate := range quiet {
				w.openWhenDue(name, gate)
			}
			for name, channel := range map[string]meanwhile.Channel{"plain": "", "typed": meanwhile.ChannelTool} {
				w.wantDoneOnce(name)
				w.waitAnswers(name, 1)
				equal(t, "the reminders of "+name, w.last(name).Count(checkin.Reminder(channel)), 1)
				w.wait("the result of "+name, func() bool { return w.last("main").Count(scripted.Result(name)) > 0 })
				equal(t, "resumes", w.reasons(name, history.Resume), []string(nil))
			}
			w.waitState("main", meanwhile.StateIdle)
			equal(t, "background calls", len(w.agent("main").BackgroundCalls), 0)
		})
	}
}

func TestClaudeWorkflowOutlivesEscapeAndEndsWhenStopped(t *testing.T) {
	t.Parallel()
	const prompt = "rotate the vault"
	parent, model := scripted.NewGate(), scripted.NewGate()
	w := workflowWorld(t, plainAgent, `'[[nameless]] `+prompt+`'`, scripted.Step{Gate: parent}, scripted.Script{
		"plain":    {Steps: []scripted.Step{claude.blocked("long")}},
		"nameless": {Steps: []scripted.Step{{Gate: model}}},
	})
	s := w.open("--permission-mode", "default").prompt()
	w.waitBlocked("long")
	w.wait("both requests", func() bool { return parent.Reached() && model.Reached() })
	w.waitPhase("plain", meanwhile.PhaseTool)
	s.press("Escape")
	w.waitState("main", meanwhile.StateCancelled)
	states := func() any { return []meanwhile.State{w.agents()[1].State, w.agents()[2].State} }
	equal(t, "states after Esc", states(), any([]meanwhile.State{meanwhile.StateRunning, meanwhile.StateRunning}))

	s.press("C-u")
	s.enter("/workflows")
	s.pressUntil("x", "saved its finished|[Ss]topped")
	w.waitEqual("states after the stop", states, []meanwhile.State{meanwhile.StateCancelled, meanwhile.StateCancelled})
	for path, content := range w.ourFiles() {
		if strings.Contains(content, prompt) {
			t.Errorf("%s holds the prompt of the agent that has no label", path)
		}
	}
}
