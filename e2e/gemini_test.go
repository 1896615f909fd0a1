//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func (w *world) waitGeminiPhase(name string, phase meanwhile.Phase) {
	w.t.Helper()
	w.wait(name+" to be "+string(phase), func() bool {
		a := w.agent(name).Activity
		return a != nil && a.Phase == phase
	})
}

// geminiThread returns an agent's phases, and its calls with "!" after those that failed.
func (w *world) geminiThread(id string) (phases []meanwhile.Phase, tools []string) {
	w.t.Helper()
	thread, err := w.daemon.Thread(w.t.Context(), id)
	must(w.t, err)
	for _, e := range thread.History {
		switch e.Kind {
		case history.State:
			phases = append(phases, e.Phase)
		case history.Tool:
			tools = append(tools, e.Tool+map[bool]string{true: "!"}[e.Failed])
		}
	}
	return phases, tools
}

func TestGeminiMainAgentChecksInAndIsResumedWithoutTheDaemon(t *testing.T) {
	t.Parallel()
	quiet, answer := scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, gemini, scripted.Script{"main": {Persona: scripted.TextOnly, Steps: []scripted.Step{
		scripted.Do(gemini.shell("echo one"), gemini.shell("echo two")).After(quiet), gemini.echo("three").After(answer),
	}}})
	p := w.startWith([]string{"--scope", "all"}, scripted.Tag("main")+" go")
	w.openWhenDue("main", quiet)
	w.wait("the reminder", answer.Reached)
	w.signalDaemon(syscall.SIGKILL)
	answer.Open()
	p.finishAfterNarration()

	equal(t, "reminders", w.reminders("main"), []int{0, 1, 1, 1})
	equal(t, "reminders that ask for text", w.last("main").Count(checkin.Reminder(meanwhile.ChannelText)), 1)
	equal(t, "resumes", w.last("main").Count(checkin.ResumeText), 1)
	requests := w.model.Requests("main")
	for i, r := range requests[1:] {
		equal(t, "each request extends the last", r.Extends(requests[i]), true)
	}
	w.meanwhile("status")
	want := scripted.Checkin()
	equal(t, "report", w.agent("main").Checkin.Report, &want)
	equal(t, "state", w.agent("main").State, meanwhile.StateDone)
	if r := w.doctor(); !r.Harnesses[0].Attached || r.Harnesses[0].LastEvent.IsZero() {
		t.Errorf("doctor says %+v", r)
	}
}

func TestGeminiChildIsNeverRemindedButCanBeSteered(t *testing.T) {
	t.Parallel()
	const message, secret = "Leave the theme alone.", "in-an-argument-7732"
	w := newWorld(t, gemini, scripted.Script{
		"main": gemini.parentOf(false, "kid", "sibling"),
		"kid": {Persona: scripted.TextOnly, Steps: []scripted.Step{
			gemini.blocked("kid"), scripted.Do(gemini.shell("rmdir denied"), gemini.shell("echo "+secret)), gemini.blocked("again"),
		}},
		"sibling": {Persona: scripted.TextOnly, Steps: []scripted.Step{gemini.blocked("sibling")}},
	})
	w.runClock()
	p := w.start()
	kid := w.waitBothBlocked()
	equal(t, "the parent's children", w.agent("main").Activity.SubagentCount, 2)
	w.waitCheckin("kid", meanwhile.CheckinDue)
	if said, err := w.command("meanwhile", "ask", kid).CombinedOutput(); err == nil || !strings.Contains(string(said), "no-resume") {
		t.Errorf("ask said: %s", said)
	}
	w.meanwhile("steer", kid, message)
	w.release("kid")
	w.waitBlocked("again")
	equal(t, "check-in", w.agent("kid").Checkin, meanwhile.Checkin{State: meanwhile.CheckinWithheld, Reason: "no-resume"})
	w.release("again")
	w.release("sibling")
	p.finish()

	equal(t, "reminders", slices.Concat(w.reminders("kid"), w.reminders("sibling"), w.reminders("main")), make([]int, 4+2+2))
	steers := func(agent string) int { return w.last(agent).Count(checkin.SteerPrefix + message) }
	equal(t, "steers to the child, its sibling and its parent", []int{steers("kid"), steers("sibling"), steers("main")}, []int{1, 0, 0})
	equal(t, "the child's task", w.last("kid").Texts[0], gemini.delegate("kid", false).Input["prompt"])
	equal(t, "anything of a hook's in the others' requests", w.last("main").Count("hook")+w.last("sibling").Count("hook"), 0)
	w.wantRealResult("main", "kid")
	_, tools := w.geminiThread(kid)
	slices.Sort(tools)
	equal(t, "the child's calls, the denied one included", tools, []string{"complete_task", "run_shell_command", "run_shell_command", "run_shell_command", "run_shell_command!"})
	equal(t, "states", []meanwhile.State{w.agent("kid").State, w.agent("sibling").State}, []meanwhile.State{meanwhile.StateDone, meanwhile.StateDone})
	for path, content := range w.ourFiles() {
		if strings.Contains(content, secret) || strings.Contains(content, "do the task") {
			t.Errorf("%s holds an argument or a prompt", path)
		}
	}
}

func TestGeminiTwinsAreBothShownAndNeitherIsStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gemini, scripted.Script{
		"main": gemini.parentOf(false, "kid", "kid"),
		"kid":  {Steps: []scripted.Step{gemini.blocked("long"), gemini.blocked("long")}},
	})
	p := w.start()
	w.wait("both twins to be in their command", func() bool {
		a := w.agent("main").Activity
		return a != nil && len(a.Agents) == 2 && a.Agents[0].LastPhase == meanwhile.PhaseTool && a.Agents[1].LastPhase == meanwhile.PhaseTool
	})
	if said, err := w.command("meanwhile", "stop", w.agent("kid").ID).CombinedOutput(); err == nil || !strings.Contains(string(said), "same task") {
		t.Errorf("stop said: %s", said)
	}
	w.release("long")
	p.finish()
	equal(t, "agents", len(w.agents()), 3)
	for _, a := range w.agents() {
		equal(t, "state", a.State, meanwhile.StateDone)
	}
}

func TestGeminiPhasesPromptsAndStoppingTheMainAgent(t *testing.T) {
	t.Parallel()
	held, retried, recovered, lastChance := scripted.NewGate(), scripted.NewGate(), scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, gemini, scripted.Script{
		"main": {Steps: []scripted.Step{
			{Gate: held, Status: 503}, {Gate: retried, Thinking: "Nothing to say."},
			scripted.Do(gemini.delegate("kid", false)).After(recovered), gemini.blocked("last"),
		}},
		"kid": {Steps: []scripted.Step{
			scripted.Do(gemini.shell("bash wait.sh asked")), {Text: "Not a result."}, {Gate: lastChance, Text: scripted.Result("kid")},
		}},
	})
	s := w.open().prompt()
	for _, stage := range []struct {
		gate  *scripted.Gate
		phase meanwhile.Phase
	}{{held, meanwhile.PhaseWaitingModel}, {retried, meanwhile.PhaseRetrying}, {recovered, meanwhile.PhaseRecovering}} {
		w.wait("the request", stage.gate.Reached)
		w.waitGeminiPhase("main", stage.phase)
		stage.gate.Open()
	}
	w.wait("the child to need the user", func() bool { return w.agent("kid").State == meanwhile.StateNeedsInput })
	w.waitGeminiPhase("main", meanwhile.PhaseWaitingSubagents)
	s.waitFor("Allow once")
	s.press("Enter")
	w.waitGeminiPhase("kid", meanwhile.PhaseTool)
	w.release("asked")
	w.waitGeminiPhase("kid", meanwhile.PhaseRecovering)
	lastChance.Open()

	w.waitBlocked("last")
	main := w.agent("main").ID
	w.meanwhile("stop", main)
	w.release("last")
	w.waitAllEnded()
	equal(t, "state", w.agent("main").State, meanwhile.StateCancelled)
	equal(t, "requests", len(w.model.Requests("main")), 4)
	phases, _ := w.geminiThread(main)
	equal(t, "starting and preparing", slices.Contains(phases, meanwhile.PhaseStarting) && slices.Contains(phases, meanwhile.PhasePreparing), true)

	s.promptAgain("carry on")
	w.wait("the next turn to end", func() bool { return w.agent("main").State == meanwhile.StateIdle })
}

func TestGeminiStatusFiles(t *testing.T) {
	t.Parallel()
	todos := func(first, second string) scripted.Step {
		return scripted.Do(scripted.Call{Name: "write_todos", Input: object{"todos": []object{
			{"description": "Delegate", "status": first}, {"description": "Sum up", "status": second},
		}}})
	}
	w := newWorld(t, gemini, scripted.Script{
		"main": {Steps: []scripted.Step{todos("in_progress", "pending"), scripted.Do(gemini.delegate("kid", false)), todos("completed", "in_progress")}},
		"kid":  {Steps: []scripted.Step{{Text: "Step: survey", Calls: gemini.echo("one").Calls}, {Text: "Step: write", Calls: gemini.echo("two").Calls}}},
	})
	defineGeminiAgent(w, "kid", "Write `Step: ID` beside the first call of each step.\n\n## Progress Steps\n\n"+
		"| # | Step ID | Name |\n|---|---|---|\n| 1 | survey | Survey |\n| 2 | write | Write |\n")
	// As for a user, the program starts a second process to do the work.
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "GEMINI_CLI_NO_RELAUNCH=") })
	w.startWith([]string{"--steps", "on", "--feature", "login"}, scripted.Tag("main")+" go").finish()

	for agent, steps := range map[string][]string{"main": {"Delegate", "Sum up"}, "kid": {"Survey", "Write"}} {
		var text []byte
		w.wait(agent+"'s file to be closed", func() bool {
			text, _ = os.ReadFile(filepath.Join(w.project, ".claude", "specs", "login", "agent-status", agent+".md"))
			return strings.Contains(string(text), "DONE")
		})
		for _, step := range steps {
			if !regexp.MustCompile(step + ` *\| *COMPLETE`).Match(text) {
				t.Errorf("%s is not complete in:\n%s", step, text)
			}
		}
	}
	equal(t, "words of meanwhile's to the child", w.last("kid").Count("meanwhile"), 0)
}

func TestGeminiRefusalsAndErrorsEndOnlyWhatTheyEnd(t *testing.T) {
	t.Parallel()
	asks, goesOn, held := scripted.Do(gemini.shell("bash wait.sh asked")), scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, gemini, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(gemini.delegate("kid", false)), asks, {Status: 400}, {Gate: held}}},
		"kid":  {Steps: []scripted.Step{asks, {Gate: goesOn, Text: scripted.Result("kid")}}},
	})
	s := w.open().prompt()
	waitState := func(name string, state meanwhile.State) {
		t.Helper()
		w.wait(name+" to be "+string(state), func() bool { return w.agent(name).State == state })
	}
	refuse := func(name string) {
		waitState(name, meanwhile.StateNeedsInput)
		s.waitFor("Allow once")
		s.press("Escape")
		s.waitGone("Allow once")
	}
	refuse("kid")
	w.wait("the child to go on", goesOn.Reached)
	w.waitGeminiPhase("kid", meanwhile.PhaseWaitingModel)
	goesOn.Open()
	refuse("main")
	waitState("main", meanwhile.StateCancelled)
	equal(t, "the child's state", w.agent("kid").State, meanwhile.StateDone)

	s.promptAgain(scripted.Tag("main") + " again")
	waitState("main", meanwhile.StateFailed)

	s.promptAgain(scripted.Tag("main") + " once more")
	w.wait("the request", held.Reached)
	w.waitGeminiPhase("main", meanwhile.PhaseWaitingModel)
	s.press("Escape")
	waitState("main", meanwhile.StateCancelled)
}
