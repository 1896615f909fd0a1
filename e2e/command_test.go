//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// twoChildren starts a parent whose two children are each inside a command.
func twoChildren(t *testing.T, h *harness, background bool) *world {
	part := func(name string) scripted.Part {
		return scripted.Part{Persona: scripted.ByTool, Steps: []scripted.Step{h.blocked(name), h.echo("after-" + name)}}
	}
	return newWorld(t, h, scripted.Script{"main": h.parentOf(background, "kid", "sibling"), "kid": part("kid"), "sibling": part("sibling")})
}

func (w *world) waitBothBlocked() (kid string) {
	w.t.Helper()
	w.waitBlocked("kid")
	w.waitBlocked("sibling")
	w.waitParentBlocked()
	w.wait("both children to be known", func() bool { return w.agent("kid").ID != "" && w.agent("sibling").ID != "" })
	return w.agent("kid").ID
}

func (w *world) commands(name string) (states []string) {
	for _, c := range w.agent(name).Commands {
		states = append(states, string(c.Kind)+" "+string(c.State))
	}
	return states
}

func TestSteerAndAskReachOneChildAlone(t *testing.T) {
	forEachHarnessWith(t, needs{canSteer, childCheckins}, func(t *testing.T, h *harness) {
		const message = "Leave /etc/hosts alone; use --dry-run."
		w := twoChildren(t, h, false)
		w.env = append(w.env, onlyReminders)
		p := w.start()
		kid := w.waitBothBlocked()
		if said := w.meanwhile("steer", kid, message); !strings.Contains(said, "waits for "+h.aboutScript()+", running") {
			t.Errorf("steer said: %s", said)
		}
		w.meanwhile("ask", kid)
		equal(t, "commands during the tool", w.commands("kid"), []string{"steer requested", "ask requested"})
		w.release("kid")
		w.release("sibling")
		p.finish()

		steers := func(agent string) int { return w.last(agent).Count(checkin.SteerPrefix + message) }
		equal(t, "steers to the child, its sibling and its parent", []int{steers("kid"), steers("sibling"), steers("main")}, []int{1, 0, 0})
		equal(t, "the child's reminders", w.reminders("kid"), []int{0, 1, 1})
		equal(t, "the sibling's reminders", w.reminders("sibling"), []int{0, 0, 0})
		w.wantUndisturbedParentOfTwo()
		equal(t, "commands at the end", w.commands("kid"), []string{"steer delivered", "ask delivered"})
		w.wantRealResult("main", "kid")
	})
}

func TestStopEndsOneChildAloneAndItsParentIsTold(t *testing.T) {
	forEachHarnessWith(t, needs{canStop}, func(t *testing.T, h *harness) {
		for name, background := range map[string]bool{"blocking": false, "background": true} {
			if background && h.blockingOnly {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := twoChildren(t, h, background)
				w.open().prompt()
				said := w.meanwhile("stop", w.waitBothBlocked())
				if !w.agent("kid").StopsAtOnce {
					if !strings.Contains(said, h.aboutScript()+", running") || !strings.Contains(said, "To interrupt now") {
						t.Errorf("stop said: %s", said)
					}
					equal(t, "state before the boundary", w.agent("kid").State, meanwhile.StateRunning)
					w.release("kid")
				}
				w.wait("the child to end", func() bool { return w.agent("kid").State.Ended() })
				equal(t, "states", []meanwhile.State{w.agent("kid").State, w.agent("sibling").State}, []meanwhile.State{meanwhile.StateCancelled, meanwhile.StateRunning})
				w.release("sibling")
				w.wait("the sibling's result", func() bool { return w.last("main").Count(scripted.Result("sibling")) > 0 })

				equal(t, "the child's requests", len(w.model.Requests("kid")), 1)
				equal(t, "notes to the parent", w.last("main").Count("The user has stopped your subagent"), 1)
				equal(t, "commands", w.commands("kid"), []string{"stop delivered"})
			})
		}
	})
}
