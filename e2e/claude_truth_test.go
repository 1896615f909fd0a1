//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func inBackground(name string) scripted.Call {
	call := claude.shell("sh wait.sh " + name)
	call.Input["run_in_background"] = true
	return call
}

func usersHook(command string) []object {
	return []object{{"hooks": []object{{"type": "command", "command": command}}}}
}

func (w *world) waitPhase(name string, phase meanwhile.Phase) {
	w.t.Helper()
	w.wait(name+" to be "+string(phase), func() bool {
		activity := w.agent(name).Activity
		return activity != nil && activity.Phase == phase
	})
}

// endings returns every state in an agent's history in which it had ended or was idle.
func (w *world) endings(name string) (states []meanwhile.State) {
	w.t.Helper()
	thread, err := w.daemon.Thread(w.t.Context(), w.agent(name).ID)
	must(w.t, err)
	for _, e := range thread.History {
		if e.Kind == history.State && (e.State.Ended() || e.State == meanwhile.StateIdle) {
			states = append(states, e.State)
		}
	}
	return states
}

// wantDoneOnce checks that a child was never taken to have ended before it had.
func (w *world) wantDoneOnce(name string) {
	w.t.Helper()
	w.waitEnded(name)
	equal(w.t, "the endings of "+name, w.endings(name), []meanwhile.State{meanwhile.StateDone})
}

func TestClaudeBackgroundWorkOutlivesClear(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(claude.delegate("kid", true), inBackground("server"))}},
		"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{claude.blocked("long"), claude.echo("two")}},
	})
	w.env = append(w.env, onlyReminders)
	s := w.open().prompt()
	w.waitBlocked("long")
	s.waitFor(scripted.Result("main"))
	before := w.agent("main").ID
	s.enter("/clear")
	w.wait("the child to have its new parent", func() bool { return w.agent("kid").Parent != before })
	s.waitGone(scripted.Result("main"))
	s.waitFor(inShell)
	servers := func() any {
		agents := w.agents()
		return len(agents[slices.IndexFunc(agents, func(a meanwhile.Agent) bool { return a.ID == w.agent("kid").Parent })].BackgroundCalls)
	}
	equal(t, "the new session's commands", servers(), any(1))

	w.ask("kid")
	w.release("long")
	w.wantDoneOnce("kid")
	equal(t, "reminders", w.reminders("kid"), []int{0, 1, 1, 1})
	w.waitAnswers("kid", 1)
	w.release("server")
	w.waitEqual("the new session's commands", servers, 0)
}

func TestClaudeChildWaitsForItsBackgroundCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(claude.delegate("kid", true), inBackground("server"))}},
		"kid":  {Steps: []scripted.Step{scripted.Do(inBackground("suite")), {Text: "The suite is running; I'll report when it ends."}}},
	})
	w.env = append(w.env, "MEANWHILE_LONG_TOOL=4s")
	s := w.open().prompt()
	s.waitFor("is waiting on its own background work")
	// That outlasts the time for which the child's files may still end it.
	w.wait("the command to be long", func() bool {
		return slices.ContainsFunc(w.agent("kid").Signals, func(s meanwhile.Signal) bool { return s.Code == meanwhile.SignalLongTool })
	})
	equal(t, "phase", w.agent("kid").Activity.Phase, meanwhile.PhaseWaitingBackground)
	s.waitFor(`(Waiting for background command ·|background:) Run a command.* · \d+s`)

	w.release("suite")
	w.wantDoneOnce("kid")
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "the main agent's commands", len(w.agent("main").BackgroundCalls), 1)

	// No hook tells of a command that the user stops.
	s.enter("/tasks")
	s.waitFor("x to stop")
	s.pressAgainUntil("x", time.Time{}, "the command to go", func() bool { return len(w.agent("main").BackgroundCalls) == 0 })
}

func TestClaudeAgentsThatAUsersHookSendsBackHaveNotEnded(t *testing.T) {
	t.Parallel()
	kidAgain, mainAgain := scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(dispatch("kid", "cart")), {Text: "A first try."}, {Gate: mainAgain, Text: scripted.Result("main")}}},
		"kid":  {Steps: []scripted.Step{beginStep("plan", claude.echo("one")), {Text: "A first try."}, claude.echo("two").After(kidAgain)}},
	})
	defineAgent(w, "builder", "", stepTable)
	check := usersHook(`grep -q '"stop_hook_active":true' || { sh wait.sh check >/dev/null; echo "Run the tests first." >&2; exit 2; }`)
	claudeSettings(w, object{"hooks": object{"SubagentStop": check, "Stop": check}})
	s := w.open().prompt()
	w.waitBlocked("check")
	w.release("check")
	w.wait("the second try", kidAgain.Reached)
	w.waitPhase("kid", meanwhile.PhaseWaitingModel)
	equal(t, "the status file", strings.Fields(w.statuses("cart", "builder"))[0], "IN_PROGRESS:")
	w.meanwhile("steer", w.agent("kid").ID, "mind the cache")
	kidAgain.Open()
	w.wantDoneOnce("kid")
	equal(t, "steers", w.last("kid").Count("mind the cache"), 1)

	w.wait("the main agent's second try", mainAgain.Reached)
	w.waitPhase("main", meanwhile.PhaseWaitingModel)
	equal(t, "times idle, with the one before the prompt", len(w.endings("main")), 1)
	mainAgain.Open()
	s.waitFor(scripted.Result("main"))
	w.waitState("main", meanwhile.StateIdle)
}

func TestClaudeTurnsThatNoHookCloses(t *testing.T) {
	t.Parallel()
	summary := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main":           {Steps: []scripted.Step{claude.echo("one"), {Text: scripted.Result("main")}, claude.echo("halt")}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
	})
	claudeSettings(w, object{"hooks": object{
		"UserPromptSubmit": usersHook(`! grep -q forbidden || { echo NOT-THAT-PROMPT >&2; exit 2; }`),
		"PostToolBatch":    usersHook(`! grep -q halt || echo '{"continue":false,"stopReason":"NO-FURTHER"}'`),
	}})
	s := w.open().prompt()
	s.waitFor(scripted.Result("main"))
	idleAfter := func(shown string) {
		t.Helper()
		s.waitFor(shown)
		w.waitState("main", meanwhile.StateIdle)
		s.waitGone(`Waiting for model|Compacting context|Preparing`)
		s.press("C-u")
	}
	s.enter("something forbidden")
	idleAfter("NOT-THAT-PROMPT")
	s.enter("carry on")
	idleAfter("NO-FURTHER")

	s.enter("/compact")
	w.wait("the summary", summary.Reached)
	s.waitFor("Compacting context")
	s.press("Escape")
	idleAfter(claude.ready)
}

func TestClaudeApprovalOfOneOfTwoDialogs(t *testing.T) {
	t.Parallel()
	asks := func(name string) scripted.Part {
		return scripted.Part{Steps: []scripted.Step{scripted.Do(claude.shell("touch 'a file'; sh wait.sh " + name))}}
	}
	w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(false, "one", "two"), "one": asks("one"), "two": asks("two")})
	s := w.open().prompt()
	w.waitState("one", meanwhile.StateNeedsInput)
	w.waitState("two", meanwhile.StateNeedsInput)
	s.waitFor("Do you want to proceed")
	s.pressAgainUntil("Enter", time.Time{}, "a command", func() bool { return w.exists("one.waiting") || w.exists("two.waiting") })
	approved, queued := "one", "two"
	if w.exists("two.waiting") {
		approved, queued = queued, approved
	}
	w.waitState(approved, meanwhile.StateRunning)
	equal(t, "the other child", w.agent(queued).State, meanwhile.StateNeedsInput)
}

// The guard holds where a child gives its result in a call.
func TestClaudeAutoModeDialogsAndAnEarlyHandBack(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	early := func(scripted.Cue) scripted.Step { return handBack("Let me check the config loader next.") }
	w := newWorld(t, claude, scripted.Script{
		"main": claude.parentOf(true, "kid"),
		"kid":  {Persona: early, Steps: []scripted.Step{readFile("wait.sh").After(quiet), {Text: "Done."}, handBack(scripted.Result("kid"))}},
	})
	w.env = append(w.env, onlyReminders)
	s := w.open("--permission-mode", "auto").prompt()
	s.waitFor("enter to stay in auto mode")
	w.waitState("main", meanwhile.StateNeedsInput)
	s.pressUntil("Enter", `Do you want to proceed`)
	equal(t, "the state at the next dialog", w.agent("main").State, meanwhile.StateNeedsInput)
	s.approveUntil("Backgrounded")

	// A panel that the user opens asks them nothing, however long it stands.
	w.waitPhase("main", meanwhile.PhaseWaitingSubagents)
	s.enter("/tasks")
	s.waitFor(`x to stop`)
	s.waitFor(`\b1\ds\b`)
	equal(t, "the state under a panel", w.agent("main").State, meanwhile.StateRunning)
	s.press("Escape")

	w.openWhenDue("kid", quiet)
	w.wait("the result", func() bool { return w.last("main").Count(scripted.Result("kid")) > 0 })
	equal(t, "early results", w.last("main").Count("config loader"), 0)
	w.wantDoneOnce("kid")
}

func TestClaudeTranscriptIsFollowedIntoAWorktree(t *testing.T) {
	t.Parallel()
	quiet, again := scripted.NewGate(), scripted.NewGate()
	enter := scripted.Do(scripted.Call{Name: "EnterWorktree", Input: object{"name": "fix"}})
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{claude.echo("one"), enter, scripted.Do(claude.delegate("kid", false)), claude.blocked("last")}},
		"kid":  {Persona: scripted.Prose, Steps: []scripted.Step{claude.echo("one").After(quiet), claude.blocked("long"), {Status: 529}, {Gate: again, Text: scripted.Result("kid")}}},
	})
	must(t, w.command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first").Run())
	w.start()
	w.openWhenDue("kid", quiet)
	w.waitAnswers("kid", 1)
	w.release(".claude/worktrees/fix/long")
	w.waitPhase("kid", meanwhile.PhaseRetrying)
	again.Open()
	// Each reply has 20, and the child's last reaches the disk after it has ended.
	w.waitEqual("output tokens", func() any { return []int64{w.agent("main").OutputTokens, w.agent("kid").OutputTokens} }, []int64{80, 60})
}

func TestClaudeTeammatesAreSubagentsOfTheirLead(t *testing.T) {
	t.Parallel()
	for mode, after := range map[string]meanwhile.State{"tmux": meanwhile.StateIdle, "in-process": meanwhile.StateDone} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			call := claude.delegate("kid", true)
			call.Input["name"] = "mate"
			w := newWorld(t, claude, scripted.Script{
				"main": {Steps: []scripted.Step{scripted.Do(call)}},
				"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{claude.blocked("long"), claude.echo("two")}},
			})
			w.env = append(w.env, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1", onlyReminders)
			w.open("--teammate-mode", mode).prompt()
			w.waitBlocked("long")
			mate := func() meanwhile.Agent { return w.agents()[1] }
			equal(t, "the teammate's parent", mate().Parent, w.agent("main").ID)
			w.waitPhase("main", meanwhile.PhaseWaitingSubagents)
			w.meanwhile("ask", mate().ID)
			w.release("long")
			w.wait("its result", func() bool { return w.last("main").Count(scripted.Result("kid")) > 0 })
			equal(t, "check-ins that its lead was given", w.last("main").Count(scripted.Checkin().Current), 0)
			w.waitEqual("its state", func() any { return mate().State }, after)
			equal(t, "answers", mate().Checkin.AnsweredCount, 1)
			w.waitState("main", meanwhile.StateIdle)
		})
	}
}
