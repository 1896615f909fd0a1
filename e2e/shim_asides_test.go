//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func forEachShim(t *testing.T, scenario func(t *testing.T, h *harness)) {
	forEachHarnessWhere(t, func(h *harness) bool { return h == pi || h == opencode }, scenario)
}

func TestAQuestionTypedInTheHarnessIsAnsweredThere(t *testing.T) {
	forEachShim(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{
			"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long")}},
			scripted.AsideOf("kid"):  {Steps: []scripted.Step{{Text: "Slow-fixtures."}}},
			scripted.AsideOf("main"): {Steps: []scripted.Step{{Status: 529, Error: "Overloaded"}, {Text: "All-done."}}},
		})
		s := w.open().prompt()
		s.enter("/meanwhile ask " + w.waitInCall("kid", "long") + " Why so slow?")
		s.waitFor("Slow-fixtures")
		w.release("long")
		w.waitState("main", meanwhile.StateIdle)

		id := w.agent("main").ID
		if out, err := w.command("meanwhile", "ask", id, "What now?").CombinedOutput(); err == nil {
			t.Errorf("a failed aside was tried again: %s", out)
		}
		s.enter("/meanwhile ask " + id + " What now?")
		s.waitFor("All-done")
		aside := w.last(scripted.AsideOf("main"))
		w.wantPrefix(aside, w.last("main"))
		equal(t, "final answers in an idle agent's aside", strings.Count(strings.Join(aside.Blocks, "\n"), scripted.Result("main")), 1)
		equal(t, "the parent's requests and asides", []int{len(w.model.Requests("main")), len(w.asides("main"))}, []int{2, 2})
		equal(t, "questions to the parent", w.last("main").Count("Why so slow?"), 0)
	})
}

func TestQuittingCancelsAnAside(t *testing.T) {
	forEachShim(t, func(t *testing.T, h *harness) {
		slow := scripted.NewGate()
		w := newWorld(t, h, scripted.Script{"main": {}, scripted.AsideOf("main"): {Steps: []scripted.Step{{Gate: slow}}}})
		s := w.open().prompt()
		s.waitFor(scripted.Result("main"))
		w.waitState("main", meanwhile.StateIdle)
		s.enter("/meanwhile ask main What now?")
		w.wait("the aside", slow.Reached)
		s.press("C-d")
		w.wait("the aside to be given up", slow.GivenUp)
		equal(t, "state", w.waitEnded("main"), meanwhile.StateDone)
	})
}
