//go:build e2e

package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// answersOnce reports beside a call, and leaves a reminder before its result unanswered.
func answersOnce(c scripted.Cue) scripted.Step {
	if len(c.Next.Calls) == 0 {
		return c.Next
	}
	return scripted.ByTool(c)
}

func TestReminderReachesOnlyTheQuietChild(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		siblingEnds := scripted.NewGate()
		w := newWorld(t, h, scripted.Script{
			"main": h.parentOf(false, "kid", "sibling"),
			"kid": {Persona: answersOnce, Steps: []scripted.Step{
				scripted.Do(h.shell("sh wait.sh first"), h.shell("echo second"), h.shell("echo third"), h.shell("echo fourth")),
				h.blocked("fifth"),
				{Text: longResult("kid")},
			}},
			// It falls due as well, but reaches no boundary after that.
			"sibling": {Steps: []scripted.Step{{Gate: siblingEnds, Text: scripted.Result("sibling")}}},
		})
		w.runClock()
		p := w.start()
		w.waitBlocked("first")
		w.waitParentBlocked()
		w.waitCheckin("kid", meanwhile.CheckinDue)
		w.release("first")
		w.waitBlocked("fifth")
		w.waitAnswers("kid", 1)
		w.waitCheckin("kid", meanwhile.CheckinDue)
		w.release("fifth")
		w.openWhenDue("sibling", siblingEnds)
		p.finish()

		equal(t, "reminders in the child's requests", w.reminders("kid"), []int{0, 1, 2})
		equal(t, "reminders in the sibling's requests", w.reminders("sibling"), []int{0})
		w.wantUndisturbedParentOfTwo()
		for _, output := range []string{"released first", "second", "third", "fourth"} {
			if w.model.Requests("kid")[1].Count(output) == 0 {
				t.Errorf("the reminder came before the output %q", output)
			}
		}
		for _, agent := range []string{"main", "kid"} {
			requests := w.model.Requests(agent)
			for i, r := range requests[1:] {
				if !r.Extends(requests[i]) {
					t.Errorf("request %d of %s is not a prefix of the next:\n%s", i, agent, cmp.Diff(requests[i], r))
				}
			}
		}
		w.wantRealResult("main", "kid")
		w.wantRealResult("main", "sibling")
		equal(t, "the sibling's due reminder", w.reasons("sibling", history.Dropped), []string{"done"})
		if shown := w.meanwhile("show", w.agent("kid").ID); !strings.Contains(shown, scripted.Checkin().Found) {
			t.Errorf("show lacks the card of the ended child:\n%s", shown)
		}
	})
}

func TestCardIsOnScreenWhileTheChildWorks(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins, rowOnScreen, cardOnScreen}, func(t *testing.T, h *harness) {
		for name, c := range map[string]struct {
			background bool
			persona    scripted.Persona
		}{"blocking": {false, scripted.ByTool}, "background": {true, scripted.ByTool}, "prose": {false, scripted.Prose}} {
			if c.background && h.blockingOnly {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				quiet, answer := scripted.NewGate(), scripted.NewGate()
				w := newWorld(t, h, scripted.Script{
					"main": h.parentOf(c.background, "kid"),
					"kid":  {Persona: c.persona, Steps: []scripted.Step{h.echo("one").After(quiet), h.blocked("long").After(answer)}},
				})
				s := w.open().prompt()
				w.openWhenDue("kid", quiet)
				w.wait("the reminder", answer.Reached)
				answer.Open()
				t.Logf("the card was on screen %v after the answer", s.waitForCard())
				s.waitFor(waitingForOne)
				equal(t, "background", w.agent("kid").Background, c.background)
				w.waitParentBlocked()
				if n := len(w.model.Requests("main")); !c.background && n != h.requestsToBlock() {
					t.Errorf("the blocked parent has made %d requests", n)
				}

				w.release("long")
				w.wait("the parent to be idle", func() bool {
					return w.last("main").Count(scripted.Result("kid")) > 0 && w.agent("main").State == meanwhile.StateIdle
				})
				w.wantRealResult("main", "kid")
				s.waitGone(inShell)
				if !h.keepsCards {
					s.waitGone(`Progress ·`)
				}
			})
		}
	})
}

func TestGuardHoldsWithoutTheDaemon(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		for name, interfere := range map[string]func(*world){
			"killed": func(w *world) { w.signalDaemon(syscall.SIGKILL) },
			"killed and unable to start": func(w *world) {
				w.signalDaemon(syscall.SIGKILL)
				journal := w.daemon.Home.Journal()
				must(w.t, os.Remove(journal))
				must(w.t, os.Mkdir(journal, 0o700))
			},
			"hung": func(w *world) {
				pid := w.signalDaemon(syscall.SIGSTOP)
				w.t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
			},
			"switched off": func(w *world) { w.meanwhile("checkins", "off") },
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				quiet, answer := scripted.NewGate(), scripted.NewGate()
				w := newWorld(t, h, scripted.Script{
					"main": h.parentOf(false, "kid"),
					"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{h.echo("one").After(quiet), h.echo("two").After(answer)}},
				})
				p := w.start()
				w.openWhenDue("kid", quiet)
				w.wait("the reminder", answer.Reached)
				interfere(w)
				answer.Open()
				p.finish()

				w.wantRealResult("main", "kid")
				equal(t, "resumes", w.last("kid").Count(checkin.ResumeText), 1)
				p.wantNoComplaint()
			})
		}
	})
}

func TestOffCostsNoRequest(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		script := func() scripted.Script {
			return scripted.Script{
				"main": h.parentOf(false, "kid"),
				"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{h.blocked("long"), h.echo("two")}},
			}
		}
		bare := newWorld(t, h, script())
		p := bare.startPlain()
		bare.waitParentBlocked()
		bare.release("long")
		p.finish()

		w := newWorld(t, h, script())
		w.runClock()
		w.env = append(w.env, "MEANWHILE_LONG_TOOL="+threshold)
		p = w.startWith([]string{"--checkins", "off"}, scripted.Tag("main")+" go")
		// The signal shows that the threshold has passed, and that the rest still works.
		w.wait("a long-tool signal", func() bool { return len(w.agent("kid").Signals) > 0 })
		w.waitParentBlocked()
		w.release("long")
		p.finish()

		equal(t, "requests", len(w.model.Requests()), len(bare.model.Requests()))
		equal(t, "reminders", w.reminders("kid"), []int{0, 0, 0})
		equal(t, "tools", w.last("kid").Tools, bare.last("kid").Tools)
		equal(t, "check-in", w.agent("kid").Checkin, meanwhile.Checkin{State: meanwhile.CheckinOff})
	})
}

func TestSwitchingOnReachesARunningChild(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		quiet := scripted.NewGate()
		w := newWorld(t, h, scripted.Script{
			"main": h.parentOf(false, "kid"),
			"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{h.echo("one").After(quiet)}},
		})
		w.runClock()
		w.env = append(w.env, "MEANWHILE_CHECKINS=off")
		p := w.start()
		w.waitCheckin("kid", meanwhile.CheckinOff)
		w.meanwhile("checkins", "on")
		w.openWhenDue("kid", quiet)
		p.finish()

		// This run was given no tool, so the reminder must not name one.
		equal(t, "reminders that ask for text", w.last("kid").Count(checkin.Reminder(meanwhile.ChannelText)), 1)
		w.waitAnswers("kid", 1)
	})
}
