//go:build e2e

package e2e

import (
	"slices"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestSignalsLeaveNoGhost(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		for signal, want := range map[syscall.Signal]meanwhile.State{syscall.SIGTERM: meanwhile.StateCancelled, syscall.SIGKILL: meanwhile.StateLost} {
			if h.diesOfSIGTERM {
				want = meanwhile.StateLost
			}
			t.Run(signal.String(), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, h, scripted.Script{"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long")}}})
				p := w.start()
				w.waitBlocked("long")
				must(t, p.cmd.Process.Signal(signal))
				if p.wait() == 0 {
					t.Error("`run` did not pass on the harness's exit status")
				}
				t.Logf("every agent had ended %v after the exit", w.waitAllEnded())
				equal(t, "states", []meanwhile.State{w.agent("main").State, w.agent("kid").State}, []meanwhile.State{want, want})
			})
		}
	})
}

func TestEscapeCancelsAndDropsTheReminder(t *testing.T) {
	forEachHarnessWhere(t, (*harness).hasBlockingChildren, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long")}}})
		w.runClock()
		s := w.open().prompt()
		w.waitBlocked("long")
		w.waitCheckin("kid", meanwhile.CheckinDue)
		s.escape()
		w.waitAllEnded()
		s.waitGone("Waiting for")
		equal(t, "state", w.agent("kid").State, meanwhile.StateCancelled)
		equal(t, "dropped", w.reasons("kid", history.Dropped), []string{"cancelled"})
		equal(t, "reminders", w.reminders("kid"), []int{0})

		s.promptAgain("carry on")
		w.wait("the next turn to end", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	})
}

func TestExhaustedRetriesFailTheChild(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		fails, parentGoesOn := scripted.NewGate(), scripted.NewGate()
		w := newWorld(t, h, scripted.Script{
			"main": {Steps: append(h.blockOn("kid"), scripted.Step{Gate: parentGoesOn, Text: scripted.Result("main")})},
			"kid":  {Steps: slices.Repeat([]scripted.Step{{Gate: fails, Status: 529}}, 20)},
		})
		p := w.start()
		w.waitParentBlocked()
		fails.Open()
		w.wait("the parent's next request", parentGoesOn.Reached)
		equal(t, "the child's state", w.waitEnded("kid"), meanwhile.StateFailed)
		equal(t, "the parent's state", w.agent("main").State, meanwhile.StateRunning)
		parentGoesOn.Open()
		p.finish()
		w.waitAllEnded()
		equal(t, "the parent's state at the end", w.agent("main").State, meanwhile.StateDone)
	})
}

func TestStoppedDaemonLosesNothing(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long"), h.echo("two")}}})
		p := w.start()
		w.waitBlocked("long")
		w.meanwhile("daemon", "stop")
		w.release("long")
		p.finish()
		w.meanwhile("status")
		equal(t, "states", []meanwhile.State{w.agent("main").State, w.agent("kid").State}, []meanwhile.State{meanwhile.StateDone, meanwhile.StateDone})
		p.wantNoComplaint()
	})
}
