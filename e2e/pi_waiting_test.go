//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestPiParentWaitsForItsBackgroundChild(t *testing.T) {
	t.Parallel()
	for name, waits := range map[string]scripted.Step{
		"in bg_wait":            scripted.Do(scripted.Call{Name: "bg_wait", Input: object{"all": true}}),
		"at the end of its run": {Text: "Started."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, pi, scripted.Script{
				"main": {Steps: []scripted.Step{scripted.Do(pi.delegate("kid", true)), waits}},
				"kid":  {Steps: []scripted.Step{pi.blocked("long")}},
			})
			w.env = append(w.env, "MEANWHILE_LONG_TOOL="+threshold)
			p := w.start()
			w.waitBlocked("long")
			w.wait("the child's call to be long", func() bool { return len(w.agent("kid").Signals) > 0 })
			w.waitActivity("main", meanwhile.PhaseWaitingSubagents)
			equal(t, "the parent's signals", w.reasons("main", history.Signal), []string(nil))
			w.release("long")
			p.finish()
			w.wantRealResult("main", "kid")
		})
	}
}

func TestPiNewSessionTakesOverABackgroundChild(t *testing.T) {
	t.Parallel()
	w := newWorld(t, pi, scripted.Script{"main": pi.parentOf(true, "kid"), "kid": {Steps: []scripted.Step{pi.blocked("first"), pi.blocked("second")}}})
	s := w.open().prompt()
	w.waitBlocked("first")
	s.waitFor(`(?s)RESULT-OF-main.*Waiting for kid`)
	old := w.agent("main").ID
	s.enter("/new")
	s.waitFor("Switch and take the work")
	s.press("Down")
	s.waitFor("→ Switch and take the work")
	s.press("Enter")
	s.waitGone("RESULT-OF-main")
	s.waitFor(`Waiting for kid · Running`)

	w.release("first")
	w.waitEqual("calls", func() any { return len(w.entriesOf("kid", history.Tool)) }, 1)
	w.waitActivity("kid", meanwhile.PhaseTool)
	if w.agent("kid").Parent == old {
		t.Error("the child is back under the old session")
	}
	w.release("second")
	equal(t, "state", w.waitEnded("kid"), meanwhile.StateDone)
}

func TestPiExtensionAsksTheUserAndContinuesTheAgent(t *testing.T) {
	t.Parallel()
	next := scripted.NewGate()
	w := newWorld(t, pi, scripted.Script{"main": {Steps: []scripted.Step{{Text: "First."}, {Gate: next, Text: scripted.Result("main")}}}})
	setUpPi(w, nil)
	w.write(piFile(w, "extensions", "again.js"), `let asked;
	export default (pi) => pi.on("agent_end", async (_event, ctx) => {
		if (asked) return;
		asked = await ctx.ui.confirm("Go on?", "");
		pi.sendUserMessage("More.", { deliverAs: "followUp" });
	});`)
	s := w.open().prompt()
	s.waitFor(`Go on\?`)
	w.waitState("main", meanwhile.StateNeedsInput)
	before := len(w.entriesOf("main", history.State))
	s.press("Enter")
	w.wait("the next request", next.Reached)
	w.waitActivity("main", meanwhile.PhaseWaitingModel)
	if slices.ContainsFunc(w.entriesOf("main", history.State)[before:], func(e history.Entry) bool { return e.State != meanwhile.StateRunning }) {
		t.Error("the agent was shown as having stopped")
	}
	next.Open()
	w.waitState("main", meanwhile.StateIdle)
}

func TestPiInterruptsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	summary := scripted.NewGate()
	names := []string{"a", "b", "c", "d"}
	var calls []scripted.Call
	for _, name := range names {
		calls = append(calls, pi.blocked(name).Calls...)
	}
	w := newWorld(t, pi, scripted.Script{
		"main":           {Steps: []scripted.Step{scripted.Do(calls...)}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
	})
	setUpPi(w, nil)
	w.write(piFile(w, "extensions", "refuse.js"), `export default (pi) => pi.on("input", ({ text }, ctx) => {
		if (text !== "forbidden") return;
		ctx.ui.notify("Refused.");
		return { action: "handled" };
	});`)
	s := w.open().prompt()
	for _, name := range names {
		w.waitBlocked(name)
	}
	s.press("Escape")
	equal(t, "state", w.waitEnded("main"), meanwhile.StateCancelled)
	equal(t, "signals", w.reasons("main", history.Signal), []string(nil))

	s.promptAgain("carry on")
	w.waitState("main", meanwhile.StateIdle)
	s.enter("/compact")
	w.wait("the request for a summary", summary.Reached)
	w.waitActivity("main", meanwhile.PhaseCompacting)
	s.press("Escape")
	w.waitState("main", meanwhile.StateIdle)

	s.enter("forbidden")
	if screen := s.capture(`Refused\.`); strings.Contains(screen, "Waiting for model") || w.agent("main").State != meanwhile.StateIdle {
		t.Errorf("a refused prompt began a turn:\n%s", screen)
	}
}
