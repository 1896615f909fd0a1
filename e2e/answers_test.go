//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// answerer is a child that is reminded after the first of its two commands.
type answerer struct {
	name    string
	persona scripted.Persona
	// lastWords, if set, is what it ends on, in place of its second command and its result.
	lastWords string
}

// remindInTurn runs the children one after another, under one parent: starting
// a harness costs more than all of them.
func remindInTurn(t *testing.T, h *harness, children []answerer) *world {
	script, quiet := scripted.Script{}, map[string]*scripted.Gate{}
	var parent scripted.Part
	for _, c := range children {
		quiet[c.name] = scripted.NewGate()
		second := h.echo("two")
		if c.lastWords != "" {
			second = scripted.Step{Text: c.lastWords}
		}
		script[c.name] = scripted.Part{Persona: c.persona, Steps: []scripted.Step{h.echo("one").After(quiet[c.name]), second}}
		parent.Steps = append(parent.Steps, scripted.Do(h.delegate(c.name, false)))
		parent.Steps = append(parent.Steps, h.awaitTexts(cmp.Or(c.lastWords, scripted.Result(c.name)))...)
	}
	script["main"] = parent
	w := newWorld(t, h, script)
	p := w.start()
	for _, c := range children {
		w.openWhenDue(c.name, quiet[c.name])
	}
	p.finish()
	w.waitAllEnded()
	return w
}

// resumes returns how often each of an agent's requests tells it to go on.
func (w *world) resumes(agent string) (counts []int) {
	for _, r := range w.model.Requests(agent) {
		counts = append(counts, r.Count(checkin.ResumeText))
	}
	return counts
}

// wantEnding checks each of a child's requests for resumes, and how it ended.
func (w *world) wantEnding(name string, resumes []int, signals ...meanwhile.SignalCode) {
	w.t.Helper()
	equal(w.t, name+": resumes in its requests", w.resumes(name), resumes)
	equal(w.t, name+": resumes in its history", len(w.reasons(name, history.Resume)), slices.Max(resumes))
	equal(w.t, name+": reminders", w.last(name).Reminders(), 1)
	equal(w.t, name+": state", w.agent(name).State, meanwhile.StateDone)
	var raised []meanwhile.SignalCode
	for _, s := range w.agent(name).Signals {
		raised = append(raised, s.Code)
	}
	equal(w.t, name+": signals", raised, signals)
}

func TestPersonas(t *testing.T) {
	good := scripted.Checkin()
	never, once := []int{0, 0, 0}, []int{0, 0, 1, 1}
	personas := []struct {
		name    string
		persona scripted.Persona
		report  *meanwhile.Report
		resumes []int
	}{
		{"tool", scripted.ByTool, &good, never},
		{"prose", scripted.Prose, &good, never},
		{"textonly", scripted.TextOnly, &good, once},
		{"chatty", scripted.Chatty, &good, once},
		{"thinking", scripted.ThinkingOnly, &good, never},
		{"eta", scripted.InventsETA, &good, never},
		{"ignores", scripted.Ignores, nil, never},
		{"refuses", scripted.Refuses, nil, once},
		{"heartbeat", scripted.Heartbeat, nil, once},
		{"echoes", scripted.Echoes, nil, once},
	}
	var children []answerer
	for _, c := range personas {
		children = append(children, answerer{name: c.name, persona: c.persona})
	}
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		w := remindInTurn(t, h, children)
		for _, c := range personas {
			w.wantRealResult("main", c.name)
			w.wantEnding(c.name, c.resumes)
			want := meanwhile.Checkin{State: meanwhile.CheckinUnanswered, AskedAt: w.agent(c.name).Checkin.AskedAt, AskedCount: 1}
			if c.report != nil {
				want.State, want.AnsweredCount, want.Report = meanwhile.CheckinAnswered, 1, c.report
			}
			w.waitEqual(c.name+": check-in", func() any { return w.agent(c.name).Checkin }, want)
		}
	})
}

// narration is what an agent may say in the middle of its work.
type narration struct {
	name, text string
	// leadsOn says that it points at more work, which is what resumes a main agent.
	leadsOn bool
}

func narrations() []narration {
	wrapped := "Thanks for the nudge. The loader turned out to be more tangled than the task suggested, because three packages " +
		"each keep a private copy of the defaults, and the copies have drifted apart over the last few releases.\n\n" +
		scripted.TextOnly(scripted.Cue{}).Text +
		"\n\nNone of this changes the public interface, and the existing tests cover most of the paths involved. " +
		"The one gap is the Windows build, which has its own defaults and no test of them at all."
	return []narration{
		{"intends", "Let me check the config loader next.", true},
		{"colon", "Build is clean. Now the integration tests:", true},
		{"sorting", "Only the ordering test fails. I'm sorting the prefixes, then I'll rerun the suite.", true},
		{"waiting", "The build is still running; I'm waiting for it.", true},
		{"declines", "Thank you for asking, but I would prefer to keep my notes to myself.", false},
		{"chinese", "配置加载器已经看完，接下来运行集成测试。", true},
		{"wrapped", wrapped, true},
	}
}

// longResult has some 2,000 characters, and so is plainly a result.
func longResult(agent string) string {
	return scripted.Result(agent) + "\n\n" + strings.Repeat("The loader reads the project's file before the user's, so the user's value wins. ", 25)
}

func TestNarrationNeverCostsAChildItsResult(t *testing.T) {
	const again = "Let me look at the lock file first."
	children := []answerer{
		{name: "twice", persona: scripted.Says(again), lastWords: again},
		{name: "long", persona: scripted.Says(longResult("long"))},
		{name: "beside", persona: scripted.SaysBesideItsCall("Now the second command:")},
	}
	for _, n := range narrations() {
		children = append(children, answerer{name: n.name, persona: scripted.Says(n.text)})
	}
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		w := remindInTurn(t, h, children)
		for _, n := range narrations() {
			w.wantEnding(n.name, []int{0, 0, 1, 1})
			w.wantRealResult("main", n.name)
			opening, _, _ := strings.Cut(n.text, "\n")
			equal(t, n.name+": its narration in the parent's request", w.last("main").Count(opening), 0)
		}
		w.wantEnding("twice", []int{0, 0, 1}, meanwhile.SignalEndedAfterCheckin)
		w.wantEnding("long", []int{0, 0})
		w.wantRealResult("main", "long")
		w.wantEnding("beside", []int{0, 0, 0})
		w.wantRealResult("main", "beside")
		equal(t, "resumes in the parent's requests", slices.Max(w.resumes("main")), 0)
	})
}

func TestGeminiNarrationNeverEndsTheMainAgentsTurn(t *testing.T) {
	t.Parallel()
	var steps []scripted.Step
	var gates []*scripted.Gate
	var wantResumes []int
	// Each round is a command, a reminder and the reply to it.
	round := func(resumed int, reply scripted.Step) {
		quiet := scripted.NewGate()
		gates = append(gates, quiet)
		steps = append(steps, gemini.echo(fmt.Sprint("round", len(gates))).After(quiet), reply)
		wantResumes = append(wantResumes, resumed, resumed)
	}
	resumed := 0
	for _, n := range narrations() {
		if n.leadsOn {
			round(resumed, scripted.Step{Text: n.text})
			resumed++
		}
	}
	round(resumed, scripted.Step{Text: "Now the second command:", Calls: gemini.echo("beside").Calls})
	round(resumed, scripted.Step{Text: scripted.Result("main")})

	w := newWorld(t, gemini, scripted.Script{"main": {Steps: steps}})
	p := w.startWith([]string{"--scope", "all"}, scripted.Tag("main")+" go")
	for _, quiet := range gates {
		w.openWhenDue("main", quiet)
	}
	p.finishAfterNarration()
	equal(t, "resumes in its requests", w.resumes("main"), wantResumes)
	equal(t, "reminders", w.last("main").Reminders(), len(gates))
	equal(t, "signals", w.agent("main").Signals, []meanwhile.Signal{})
}
