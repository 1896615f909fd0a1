//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func forEachWithAsides(t *testing.T, scenario func(t *testing.T, h *harness)) {
	forEachHarnessWith(t, []adapter.Feature{adapter.Asides}, scenario)
}

func (w *world) asides(agent string) []scripted.Request {
	return w.model.Requests(scripted.AsideOf(agent))
}

// waitInCall waits until the agent's blocked command runs, and it can be asked on the side.
func (w *world) waitInCall(name, command string) (id string) {
	w.t.Helper()
	w.waitBlocked(command)
	w.waitPhase(name, meanwhile.PhaseTool)
	w.wait(name+" to take asides", func() bool { return w.agent(name).Asides })
	return w.agent(name).ID
}

// wantPrefix checks that an aside repeats a request. Claude Code puts the question ahead of closing system messages.
func (w *world) wantPrefix(aside, request scripted.Request) {
	w.t.Helper()
	for strings.HasPrefix(request.Blocks[len(request.Blocks)-1], "system: ") {
		request.Blocks = request.Blocks[:len(request.Blocks)-1]
	}
	if !aside.Extends(request) {
		w.t.Errorf("the aside does not repeat the request:\n%s", difference(aside, request))
	}
}

// wantUntouched checks that no request of the agents holds a word of ours or of an aside's.
func (w *world) wantUntouched(agents ...string) {
	w.t.Helper()
	for _, r := range w.model.Requests(agents...) {
		for _, text := range []string{checkin.AsidePrefix, checkin.ReminderPrefix, scripted.Checkin().Current, scripted.Result(scripted.AsideOf(""))} {
			if strings.Contains(strings.Join(r.Blocks, "\n"), text) {
				w.t.Errorf("a request of %s holds %q", r.Agent, text)
			}
		}
	}
}

func TestAChildInsideALongCallChecksInOnTheSide(t *testing.T) {
	forEachWithAsides(t, func(t *testing.T, h *harness) {
		narrated := h.blocked("long")
		narrated.Text = "Now the whole suite."
		w := newWorld(t, h, scripted.Script{
			"main":    h.parentOf(false, "kid", "sibling"),
			"kid":     {Steps: []scripted.Step{h.echo("one"), narrated}},
			"sibling": {},
		})
		// Long enough for the quick steps, on a busy machine too.
		w.env = append(w.env, "MEANWHILE_CHECKIN_AFTER=12s")
		s := w.open().prompt()
		w.waitInCall("kid", "long")
		s.waitForCard()
		want := scripted.Checkin()
		want.Via = meanwhile.ViaAside
		equal(t, "report", w.agent("kid").Checkin.Report, &want)
		equal(t, "phase", w.agent("kid").Activity.Phase, meanwhile.PhaseTool)
		equal(t, "reasons", w.reasons("kid", history.Aside), []string{"in-call"})
		aside := w.last(scripted.AsideOf("kid"))
		w.wantPrefix(aside, w.last("kid"))
		if !strings.Contains(strings.Join(aside.Blocks, "\n"), "sh wait.sh long") {
			t.Error("the aside does not show the open call")
		}

		w.release("long")
		s.waitFor(scripted.Result("main"))
		equal(t, "results of the call", w.last("kid").Count("released long"), 1)
		equal(t, "asides", len(w.asides("kid")), 1)
		equal(t, "agents", len(w.agents()), 3)
		w.wantRealResult("main", "kid")
		w.wantUntouched("main", "kid", "sibling")
		stats, err := w.daemon.Stats(t.Context())
		must(t, err)
		equal(t, "asides in the stats", slices.ContainsFunc(stats.Groups, func(g history.Group) bool {
			return g.Sent == 0 && g.Asides == history.Asides{Sent: 1, Answered: 1, FreshTokens: 100, OutputTokens: 20}
		}), true)
	})
}

func TestAQuestionIsAnsweredAndAnAsideRunsNothing(t *testing.T) {
	const secret = "made-up-value-7d1c9e4b"
	forEachWithAsides(t, func(t *testing.T, h *harness) {
		for _, who := range []string{"main", "blocking", "background"} {
			if who == "background" && h.blockingOnly {
				continue
			}
			t.Run(who, func(t *testing.T) {
				t.Parallel()
				script := scripted.Script{"main": h.parentOf(who == "background", who)}
				script[who] = scripted.Part{Steps: []scripted.Step{h.echo("one"), h.blocked("long")}}
				script[scripted.AsideOf(who)] = scripted.Part{Steps: []scripted.Step{
					{Text: "The suite signs in with " + secret + " and \x1b[31mhangs."}, scripted.Do(h.shell("sh wait.sh stray")), {Status: 400},
				}}
				w := newWorld(t, h, script)
				w.env = append(w.env, "DEPLOY_TOKEN="+secret, "MEANWHILE_CHECKIN_VIA=aside")
				s := w.open().prompt()
				id := w.waitInCall(who, "long")

				const answer = "The suite signs in with [redacted] and hangs."
				equal(t, "the answer", w.meanwhile("ask", id, "Why so slow?"), answer+"\n")
				w.wantPrefix(w.last(scripted.AsideOf(who)), w.last(who))
				equal(t, "questions", w.last(scripted.AsideOf(who)).Count("Why so slow?"), 1)
				if thread := w.meanwhile("show", id); !strings.Contains(thread, "Why so slow?") || !strings.Contains(thread, answer) {
					t.Errorf("the thread lacks the question or the answer:\n%s", thread)
				}
				for _, reason := range []string{"replied with a tool call", "request failed"} {
					if out, err := w.command("meanwhile", "ask", id, "And now?").CombinedOutput(); err == nil || !strings.Contains(string(out), reason) {
						t.Errorf("got %v and %q, want %s", err, out, reason)
					}
				}

				w.release("long")
				w.wait("the result", func() bool { return w.last(who).Count("released long") == 1 })
				s.waitFor(scripted.Result("main"))
				equal(t, "a command of the aside's has run", w.exists("stray.waiting"), false)
				equal(t, "asides and requests", []int{len(w.asides(who)), len(w.model.Requests(who))}, []int{3, 3})
				equal(t, "our tools", slices.ContainsFunc(w.last(who).Tools, func(tool string) bool { return strings.Contains(tool, "meanwhile") }), false)
				w.wantUntouched("main", who)
				for path, content := range w.ourFiles() {
					if strings.Contains(content, secret) {
						t.Errorf("%s holds the secret", path)
					}
				}
			})
		}
	})
}

func TestNoAsideWithRemindersOnlyOrCheckinsOff(t *testing.T) {
	forEachWithAsides(t, func(t *testing.T, h *harness) {
		for setting, why := range map[string]string{onlyReminders: "checkins.via", "MEANWHILE_CHECKINS=off": "check-ins are off"} {
			t.Run(setting, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, h, scripted.Script{"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long")}}})
				w.env = append(w.env, setting)
				p := w.start()
				w.waitBlocked("long")
				w.waitPhase("kid", meanwhile.PhaseTool)
				if out, err := w.command("meanwhile", "ask", w.agent("kid").ID, "Why?").CombinedOutput(); err == nil || !strings.Contains(string(out), why) {
					t.Errorf("got %v and %q, want a refusal that says %q", err, out, why)
				}
				_ = w.command("meanwhile", "ask", w.agent("kid").ID).Run() // refused if they are off
				equal(t, "aside", w.agent("kid").Checkin.Aside, meanwhile.AsideState(""))
				w.release("long")
				p.finish()
				equal(t, "asides", len(w.asides("kid")), 0)
			})
		}
	})
}

func TestEscapeAndStopCancelAnAside(t *testing.T) {
	forEachWithAsides(t, func(t *testing.T, h *harness) {
		for _, how := range []string{"escape", "stop"} {
			t.Run(how, func(t *testing.T) {
				t.Parallel()
				slow := scripted.NewGate()
				w := newWorld(t, h, scripted.Script{
					"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{h.blocked("long")}},
					scripted.AsideOf("kid"): {Steps: []scripted.Step{{Gate: slow}}},
				})
				s := w.open().prompt()
				id := w.waitInCall("kid", "long")
				w.meanwhile("ask", id)
				w.wait("the aside", slow.Reached)
				if how == "stop" {
					w.meanwhile("stop", id)
				} else {
					s.escape()
				}
				w.wait("the aside to be given up", slow.GivenUp)
				equal(t, "state", w.waitEnded("kid"), meanwhile.StateCancelled)
				equal(t, "misses", len(w.reasons("kid", history.Unanswered)), 1)
			})
		}
	})
}

func TestWithoutAsidesAQuestionIsRefused(t *testing.T) {
	forEachHarnessWhere(t, func(h *harness) bool { return !h.adapter.Features.Has(adapter.Asides) }, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.blocked("long")}}})
		w.start()
		w.waitBlocked("long")
		w.waitPhase("main", meanwhile.PhaseTool)
		if out, err := w.command("meanwhile", "ask", w.agent("main").ID, "Why?").CombinedOutput(); err == nil || !strings.Contains(string(out), "no way to make one") {
			t.Errorf("got %v and %q", err, out)
		}
	})
}
