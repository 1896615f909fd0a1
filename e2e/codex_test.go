//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func newCodexWorld(t *testing.T, script scripted.Script) *world {
	t.Parallel()
	return newWorld(t, codex, script)
}

func (w *world) waitActivity(name string, phase meanwhile.Phase) meanwhile.Activity {
	w.t.Helper()
	var a *meanwhile.Activity
	w.wait(name+" to be "+string(phase), func() bool {
		a = w.agent(name).Activity
		return a != nil && a.Phase == phase
	})
	return *a
}

func (w *world) entriesOf(name string, kind history.Kind) []history.Entry {
	thread, err := w.daemon.Thread(w.t.Context(), w.agent(name).ID)
	must(w.t, err)
	return slices.DeleteFunc(thread.History, func(e history.Entry) bool { return e.Kind != kind })
}

func TestCodexGuardHoldsWhenCallsFollowTheReminder(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{
		"main": codex.parentOf(false, "kid"),
		"kid": {Persona: scripted.TextOnly, Steps: []scripted.Step{
			scripted.Do(codexScript(codexCommand("sh wait.sh first"), codexCommand("echo second"), codexCommand("echo third"))), codex.echo("four"),
		}},
	})
	p := w.start()
	w.waitBlocked("first")
	w.meanwhile("ask", w.agent("kid").ID)
	w.release("first")
	p.finish()
	equal(t, "reminders", w.reminders("kid"), []int{0, 1, 1, 1})
	equal(t, "resumes", w.last("kid").Count(checkin.ResumeText), 1)
	w.waitAnswers("kid", 1)
	w.wantRealResult("main", "kid")
}

func TestCodexOlderAgentTools(t *testing.T) {
	shell := func(command string) scripted.Call {
		return scripted.Call{Name: "exec_command", Input: object{"cmd": command, "yield_time_ms": codexYield}}
	}
	w := newCodexWorld(t, scripted.Script{
		"main": {Steps: []scripted.Step{
			scripted.Do(scripted.Call{Name: "multi_agent_v1.spawn_agent", Input: object{"message": scripted.Tag("kid") + " build .claude/specs/login/prd.md"}}),
			scripted.Do(scripted.Call{Name: "multi_agent_v1.wait_agent", Input: object{"targets": nil, "timeout_ms": codexYield}}),
		}},
		"kid": {Persona: scripted.TextOnly, Steps: []scripted.Step{scripted.Do(shell("sh wait.sh long"), shell("sh wait.sh short")), scripted.Do(shell("echo two"))}},
	})
	w.env = append(w.env, "MEANWHILE_STEPS=on")
	p := w.start("-m", "gpt-5.5")
	w.waitBlocked("long")
	w.waitBlocked("short")
	kid := w.waitActivity("main", meanwhile.PhaseWaitingSubagents).Agents[0]
	w.meanwhile("ask", kid.ID)
	w.release("short")
	w.wait("one call to end", func() bool { return len(w.entriesOf(kid.Name, history.Tool)) > 0 })
	equal(t, "the phase while the other runs", w.agent(kid.Name).Activity.Phase, meanwhile.PhaseTool)
	w.release("long")
	p.finish()
	equal(t, "the child's reminders", w.reminders("kid"), []int{0, 1, 1, 1})
	w.waitAnswers(kid.Name, 1)
	equal(t, "the status file", w.statuses("login", kid.Name), "DONE: COMPLETE")
	w.wantRealResult("main", "kid")
}

func TestCodexMainAgentIsAskedUnderScopeAll(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, codex, scripted.Script{"main": {Persona: scripted.TextOnly, Steps: []scripted.Step{codex.echo("one").After(quiet), codex.echo("two")}}})
	p := w.startWith([]string{"--scope", "all"}, scripted.Tag("main")+" go")
	w.openWhenDue("main", quiet)
	p.finish()
	equal(t, "reminders", w.reminders("main"), []int{0, 1, 1, 1})
	w.waitAnswers("main", 1)
}

func TestCodexPhases(t *testing.T) {
	summary := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{
		"main": codex.parentOf(false, "kid"),
		"kid": {Persona: scripted.Prose, Steps: []scripted.Step{
			{Status: 529}, scripted.Do(codex.shell("exit 3")), {InputTokens: 900_000, Calls: codex.blocked("long").Calls}, codex.echo("one"), codex.echo("two"),
		}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
	})
	p := w.start()
	w.waitBlocked("long")
	w.waitActivity("main", meanwhile.PhaseWaitingSubagents)
	w.meanwhile("ask", w.agent("kid").ID)
	if said, err := w.command("meanwhile", "stop", w.agent("kid").ID).CombinedOutput(); err == nil || !strings.Contains(string(said), "cannot end an agent") {
		t.Errorf("stop was not refused with the reason: %s", said)
	}
	w.release("long")
	w.wait("the request for a summary", summary.Reached)
	equal(t, "the reason", w.waitActivity("kid", meanwhile.PhaseCompacting).Reason, "auto")
	summary.Open()
	p.finish()

	seen := map[meanwhile.Phase]bool{}
	for _, e := range append(w.entriesOf("main", history.State), w.entriesOf("kid", history.State)...) {
		seen[e.Phase] = true
	}
	for phase := range codex.adapter.Phases {
		if !seen[phase] {
			t.Errorf("the declared phase %s was never shown", phase)
		}
	}
	equal(t, "withheld", w.reasons("kid", history.Withheld), []string{"compaction-near"})
	equal(t, "reminders in the request for a summary", w.last(scripted.Summary).Reminders(), 0)
	w.waitAnswers("kid", 1)
}

func TestCodexCallWithoutAnEndLeavesNoGhost(t *testing.T) {
	next := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{
		scripted.Do(codexScript(`text(await tools.exec_command({cmd: "sh wait.sh forgotten", yield_time_ms: 250}));`)), codex.echo("two").After(next),
	}}})
	p := w.start()
	w.wait("the next request", next.Reached)
	w.waitActivity("main", meanwhile.PhaseWaitingModel)
	next.Open()
	p.finish()
	w.waitAllEnded()
	equal(t, "calls", len(w.entriesOf("main", history.Tool)), 2)
	equal(t, "state", w.agent("main").State, meanwhile.StateDone)
}

func TestCodexPolledCommandShowsAsRunning(t *testing.T) {
	poll := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{
		scripted.Do(codexScript(`store("id", (await tools.exec_command({cmd: "sh wait.sh long", yield_time_ms: 250})).session_id);`)),
		scripted.Do(codexScript(`text(await tools.write_stdin({session_id: load("id"), chars: "", yield_time_ms: 120000}));`)).After(poll),
	}}})
	p := w.start()
	w.wait("the next request", poll.Reached)
	w.waitActivity("main", meanwhile.PhaseWaitingModel)
	poll.Open()
	equal(t, "the tool", w.waitActivity("main", meanwhile.PhaseTool).Tool, "Bash")
	w.meanwhile("steer", w.agent("main").ID, "Use the cache.")
	w.release("long")
	p.finish()
	equal(t, "steers", w.last("main").Count("Use the cache."), 1)
}

func TestCodexFailedTurnIsFailed(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{{Status: 400}}}})
	w.start().wait()
	w.waitAllEnded()
	equal(t, "state", w.agent("main").State, meanwhile.StateFailed)
}

func TestCodexPlanGivesTheSteps(t *testing.T) {
	plan := func(first, second string) scripted.Step {
		return scripted.Do(codexScript(`await tools.update_plan({plan: [{step: "Read", status: "` + first + `"}, {step: "Write", status: "` + second + `"}]});`))
	}
	w := newCodexWorld(t, scripted.Script{
		"main": codex.parentOf(false, "kid"),
		"kid":  {Steps: []scripted.Step{plan("in_progress", "pending"), plan("completed", "in_progress"), codex.blocked("long")}},
	})
	p := w.startWith([]string{"--feature", "login"}, scripted.Tag("main")+" go")
	w.waitBlocked("long")
	equal(t, "on the way", w.statuses("login", "kid"), "IN_PROGRESS: COMPLETE IN_PROGRESS")
	w.release("long")
	p.finish()
	equal(t, "at the end", w.statuses("login", "kid"), "DONE: COMPLETE COMPLETE")
}

func TestCodexInterruptedChildIsCancelledAndCanGoOn(t *testing.T) {
	interrupt, followUp := scripted.NewGate(), scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{
		"main": {Steps: []scripted.Step{
			scripted.Do(codex.delegate("kid", true)),
			scripted.Do(scripted.Call{Name: "collaboration.interrupt_agent", Input: object{"target": "kid"}}).After(interrupt),
			scripted.Do(scripted.Call{Name: "collaboration.followup_task", Input: object{"target": "kid", "message": "go on"}}).After(followUp),
			{Calls: []scripted.Call{*codex.await}, Until: []string{scripted.Result("kid")}},
		}},
		"kid": {Steps: []scripted.Step{codex.blocked("first"), codex.blocked("second")}},
	})
	p := w.start()
	w.waitBlocked("first")
	w.wait("the parent's request", interrupt.Reached)
	w.waitActivity("main", meanwhile.PhaseWaitingModel)
	interrupt.Open()
	w.wait("the child to be cancelled", func() bool { return w.agent("kid").State == meanwhile.StateCancelled })
	followUp.Open()
	w.waitBlocked("second")
	w.waitActivity("kid", meanwhile.PhaseTool)
	w.release("second")
	p.finish()
	equal(t, "state", w.agent("kid").State, meanwhile.StateDone)
}

func TestCodexChildOutlivesItsParentsEscape(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{"main": {Steps: codex.blockOn("kid")}, "kid": {Steps: []scripted.Step{codex.blocked("long")}}})
	s := w.open().prompt()
	w.waitBlocked("long")
	w.waitParentBlocked()
	s.waitFor(`Waiting for kid · Running \(Bash\)`)
	s.press("Escape")
	w.wait("the parent to be cancelled", func() bool { return w.agent("main").State == meanwhile.StateCancelled })
	equal(t, "the child's state", w.agent("kid").State, meanwhile.StateRunning)

	s.enter("carry on")
	s.waitFor(scripted.Result("main"))
	w.waitActivity("main", meanwhile.PhaseWaitingSubagents)
	w.release("long")
	w.wait("the parent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	equal(t, "the child's state at the end", w.agent("kid").State, meanwhile.StateDone)
}

func TestCodexStatusLineShowsTheRowAndTheCheckin(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{
		"main":    codex.parentOf(false, "kid", "sibling"),
		"kid":     {Persona: scripted.Prose, Steps: []scripted.Step{codex.blocked("kid"), codex.blocked("long")}},
		"sibling": {Steps: []scripted.Step{codex.blocked("sibling")}},
	})
	s := w.open().prompt()
	w.meanwhile("ask", w.waitBothBlocked())
	s.waitFor(`Waiting for 2 subagents .*GPT-.*\n\s*kid · Running.*\n\s*sibling · Running`)
	w.release("kid")
	t.Log(s.waitFor(`Waiting for 2 subagents .*\n\s*Progress · .*kid .*\n\s*Current  Tracing how the retry budget`), s.text())
	equal(t, "mentions of the status line's server to the model", w.last("main").Count("mcp__meanwhile"), 0)
	w.release("long")
	w.release("sibling")
	s.waitFor(scripted.Result("main"))
	s.waitGone(`Waiting for|Progress ·`)
}

func TestCodexApprovalNeedsTheUser(t *testing.T) {
	next := scripted.NewGate()
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{
		scripted.Do(codexScript(`text(await tools.exec_command({cmd: "touch made", sandbox_permissions: "require_escalated", justification: "Make a file?"}));`)),
		{Gate: next, Text: scripted.Result("main")},
	}}})
	s := w.open("-s", "read-only", "-a", "on-request").prompt()
	w.wait("a wait for the user", func() bool { return w.agent("main").State == meanwhile.StateNeedsInput })
	s.waitFor(`Make a file\?`)
	w.wait("the approval to be taken", func() bool {
		if strings.Contains(s.text(), "Yes, proceed") {
			s.press("Enter")
		}
		return next.Reached()
	})
	w.waitActivity("main", meanwhile.PhaseWaitingModel)
}
