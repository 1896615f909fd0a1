//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// codexUsersHooks installs and trusts a command for each hook.
func codexUsersHooks(w *world, commands map[string]string) {
	hooks := object{}
	for hook, command := range commands {
		hooks[hook] = []object{{"hooks": []object{{"type": "command", "command": command}}}}
	}
	w.write(filepath.Join(w.home, ".codex", "hooks.json"), object{"hooks": hooks})
	codexReview(w)
}

func codexEscalates(name string) scripted.Step {
	const call = `text(await tools.exec_command({cmd: "sh wait.sh %s", yield_time_ms: %d, sandbox_permissions: "require_escalated", justification: "Go on?"}));`
	return scripted.Do(codexScript(fmt.Sprintf(call, name, codexYield)))
}

// codexYields leaves its command running, and prints nothing that says so.
func codexYields(name string) scripted.Step {
	return scripted.Do(codexScript(fmt.Sprintf(`await tools.exec_command({cmd: "sh wait.sh %s", yield_time_ms: 250});`, name)))
}

func (w *world) timesIn(name string, state meanwhile.State) int {
	return len(slices.DeleteFunc(w.entriesOf(name, history.State), func(e history.Entry) bool { return e.State != state }))
}

func (w *world) waitBackgroundCalls(name string, want int) {
	w.t.Helper()
	w.waitEqual("the background calls of "+name, func() any { return len(w.agent(name).BackgroundCalls) }, want)
}

func TestCodexReviewerModelIsNotTheUser(t *testing.T) {
	// The reviewer's request quotes the prompt, and so takes the agent's next step.
	verdict := func(outcome string) scripted.Step {
		return scripted.Step{Text: `{"outcome":"` + outcome + `","risk_level":"low","user_authorization":"high","rationale":"Scripted."}`}
	}
	reviewing := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{
		codexEscalates("denied"), verdict("deny"), codexEscalates("allowed"), verdict("allow").After(reviewing),
	}}})
	s := w.open("-s", "read-only", "-a", "on-request", "-c", `approvals_reviewer="auto_review"`).prompt()
	w.wait("the review", reviewing.Reached)
	w.waitActivity("main", meanwhile.PhaseTool)
	reviewing.Open()
	w.waitBlocked("allowed")
	w.release("allowed")
	s.waitFor(scripted.Result("main"))
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "waits for the user", w.timesIn("main", meanwhile.StateNeedsInput), 0)
	equal(t, "whether the denied command ran", w.exists("denied.waiting"), false)
}

func TestCodexUsersHookSendsAnAgentBack(t *testing.T) {
	first := scripted.Step{Text: "A first try."}
	w := newCodexWorld(t, scripted.Script{
		"main": {Steps: append(codex.parentOf(false, "kid").Steps, first, codex.echo("more"))},
		"kid":  {Steps: []scripted.Step{first, codex.echo("more")}},
	})
	sendBack := func(name string) string {
		return `grep -q 'A first try' || exit 0; sh wait.sh ` + name + ` >&2; exit 2`
	}
	codexUsersHooks(w, map[string]string{"SubagentStop": sendBack("kid"), "Stop": sendBack("main")})
	s := w.open().prompt()
	for _, name := range []string{"kid", "main"} {
		w.waitBlocked(name)
		w.meanwhile("steer", w.agent(name).ID, "Mind the cache.")
		w.release(name)
	}
	s.waitFor(scripted.Result("main"))
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "the child's endings", w.timesIn("kid", meanwhile.StateDone), 1)
	equal(t, "the main agent's times idle, with the opening of its session", w.timesIn("main", meanwhile.StateIdle), 2)
	equal(t, "steers", []int{w.last("kid").Count("Mind the cache."), w.last("main").Count("Mind the cache.")}, []int{1, 1})
}

func TestCodexTurnsWithoutAClosingHook(t *testing.T) {
	summary := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{
		"main":           {Steps: []scripted.Step{codexEscalates("declined")}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}, {Status: 400}}},
	})
	codexUsersHooks(w, map[string]string{"UserPromptSubmit": `grep -q forbidden || exit 0; echo Refused. >&2; exit 2`})
	s := w.open("-s", "read-only", "-a", "on-request")
	s.enter("forbidden")
	s.waitFor(`Refused\.`)
	w.waitState("main", meanwhile.StateIdle)

	s.prompt().waitFor("Yes, proceed")
	w.waitState("main", meanwhile.StateNeedsInput)
	s.pressUntil("Escape", "You canceled")
	w.waitState("main", meanwhile.StateCancelled)

	s.enter("/compact")
	w.wait("the request for a summary", summary.Reached)
	w.waitActivity("main", meanwhile.PhaseCompacting)
	s.press("Escape")
	w.waitState("main", meanwhile.StateCancelled)
	s.waitFor(`(?s)Conversation interrupted.*Conversation interrupted`)

	s.enter("/compact")
	w.waitState("main", meanwhile.StateFailed)
}

func TestCodexYieldedCommandsAreListedUntilTheyEnd(t *testing.T) {
	ends := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{
		"main": {Steps: append(codex.parentOf(false, "kid").Steps, codexYields("server"), codexYields("refused"))},
		"kid":  {Steps: []scripted.Step{codexYields("forgotten"), {Gate: ends, Text: scripted.Result("kid")}}},
	})
	codexUsersHooks(w, map[string]string{"PreToolUse": `grep -q refused || exit 0; echo No. >&2; exit 2`})
	s := w.open().prompt()
	w.wait("the child's last request", ends.Reached)
	w.waitBackgroundCalls("kid", 1)
	ends.Open()
	s.waitFor(scripted.Result("main"))
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "the state of the child, which nothing will wake", w.agent("kid").State, meanwhile.StateDone)
	equal(t, "the main agent's background calls", len(w.agent("main").BackgroundCalls), 1)
	w.release("server")
	w.waitBackgroundCalls("main", 0)
}

func TestCodexInterruptedCallsAreNoFailures(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{
		codexYields("server"),
		scripted.Do(codexScript(`await Promise.all([..."abcd"].map((name) => tools.exec_command({cmd: "sh wait.sh " + name, yield_time_ms: 30000})));`)),
	}}})
	s := w.open().prompt()
	for _, name := range names {
		w.waitBlocked(name)
	}
	s.press("Escape")
	w.waitState("main", meanwhile.StateCancelled)
	s.promptAgain("carry on")
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "signals", len(w.entriesOf("main", history.Signal)), 0)
	// Codex 0.177.3 kills those that had only just started, and leaves the rest running.
	pid, err := strconv.Atoi(strings.TrimSpace(s.tmux("display-message", "-p", "#{pane_pid}")))
	must(t, err)
	running := slices.DeleteFunc(proc.Descendants(pid), func(p proc.Info) bool { return !slices.Contains(proc.Arguments(p.PID), "wait.sh") })
	t.Logf("%d commands run on", len(running))
	w.waitBackgroundCalls("main", len(running))
	s.enter("/stop")
	w.waitBackgroundCalls("main", 0)
}

func TestCodexChildOutlivesAClear(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{
		"main": codex.parentOf(true, "kid"),
		"kid":  {Persona: scripted.Prose, Steps: []scripted.Step{codex.blocked("long"), codex.echo("two")}},
	})
	s := w.open().prompt()
	w.waitBlocked("long")
	s.waitFor(`(?s)RESULT-OF-main.*Worked for`)
	s.enter("/clear")
	s.waitGone(scripted.Result("main"))
	s.enter("hello")
	w.wait("the new session", func() bool { return len(w.agents()) == 3 })
	equal(t, "the child's state", w.agent("kid").State, meanwhile.StateRunning)
	w.ask("kid")
	w.release("long")
	w.waitAnswers("kid", 1)
	w.waitState("kid", meanwhile.StateDone)
}
