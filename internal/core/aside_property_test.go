package core_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// asideWorld is a world whose agents have a bridge, which may be late, fail or vanish.
type asideWorld struct {
	*world
	starts []meanwhile.Event
	// out is the id of the aside that each agent's bridge has fetched, until the core shows none.
	out     map[string]string
	fetched int
}

func (w *asideWorld) tell(e event.Event) []meanwhile.Directive {
	directives, err := w.try(e)
	w.must(err)
	return directives
}

func (w *asideWorld) fetch(start meanwhile.Event) {
	e := event.New(start.Agent, event.KindAsideStart)
	w.fetched++
	e.Call, e.Inferred = fmt.Sprint(w.fetched), true
	directives := w.tell(e)
	off := w.override == core.OverrideOff || w.override != core.OverrideOn && start.Policy.CheckinsOff
	switch {
	case len(directives) == 0:
		return
	case len(directives) > 1 || w.out[e.Agent] != "":
		w.t.Fatalf("%s got %v while the aside %q is out", e.Agent, directives, w.out[e.Agent])
	case off || start.Policy.Via == meanwhile.ViaReminder:
		w.t.Fatalf("%s got an aside with %+v and the switch at %q", e.Agent, start.Policy, w.override)
	}
	w.out[e.Agent] = e.Call
}

func (w *asideWorld) reply(t *rapid.T, agent string) {
	e := event.New(agent, event.KindAsideEnd)
	e.Call, e.Inferred = rapid.SampledFrom([]string{w.out[agent], w.out[agent], "stale"}).Draw(t, "id"), true
	e.InputTokens, e.CachedTokens = 100, rapid.Int64Range(0, 200).Draw(t, "cached")
	switch rapid.IntRange(0, 2).Draw(t, "outcome") {
	case 0:
		e.Answer = "One fixture is slow."
	case 1:
		r := drawEvent(t)
		e.Reading = &checkin.Reading{Report: &meanwhile.Report{Current: r.Current, Next: r.Next}}
	default:
		e.Reason = "error"
	}
	w.tell(e)
}

func (w *asideWorld) step(t *rapid.T) {
	start := rapid.SampledFrom(w.starts).Draw(t, "agent")
	// A refusal is as good an outcome as any.
	request := func(kind meanwhile.CommandKind, text, shown string) {
		_ = w.m.Request(w.now, start.Agent, kind, text, shown)
		w.commit()
	}
	switch rapid.SampledFrom([]string{
		"fetch", "fetch", "fetch", "reply", "reply", "question", "question", "event", "event", "event", "wait", "command", "start", "restart", "switch",
	}).Draw(t, "action") {
	case "fetch":
		w.fetch(start)
	case "reply":
		w.reply(t, start.Agent)
	case "question":
		request(meanwhile.CommandAsk, "Why?", rapid.SampledFrom([]string{"Why?", "[redacted]"}).Draw(t, "shown"))
	case "command":
		request(rapid.SampledFrom([]meanwhile.CommandKind{"ask", "ask", "stop"}).Draw(t, "kind"), "", "")
	case "event":
		e := drawEvent(t)
		e.Agent, e.Parent, e.Background, e.Policy = start.Agent, start.Parent, start.Background, start.Policy
		w.send(e)
	case "wait":
		w.wait(rapid.SampledFrom([]time.Duration{time.Second, 15 * time.Second, threshold, 6 * time.Minute}).Draw(t, "wait"))
	case "start":
		w.tell(event.Event{Event: start, Asides: new(rapid.IntRange(0, 3).Draw(t, "bridge") < 3)})
	case "restart":
		w.restart()
	case "switch":
		w.setOverride(rapid.SampledFrom([]core.Override{"", core.OverrideOn, core.OverrideOff}).Draw(t, "override"))
	}
}

func (w *asideWorld) check() {
	for _, a := range w.snapshot().Agents {
		if a.Checkin.Aside != meanwhile.AsideOut {
			delete(w.out, a.ID)
		}
		delivered := slices.DeleteFunc(slices.Clone(a.Commands), func(c meanwhile.Command) bool {
			return c.Text == "" || c.State != meanwhile.CommandDelivered
		})
		if len(delivered) > 1 || len(delivered) == 1 && w.out[a.ID] == "" || a.Checkin.Aside != "" && !a.Asides && w.out[a.ID] == "" {
			w.t.Fatalf("%s has the aside %q for %+v", a.ID, a.Checkin.Aside, delivered)
		}
		tally, _ := w.m.Tally(a.ID)
		var stats history.Stats
		stats.Add(a, tally)
		for _, g := range stats.Groups {
			s := g.Asides
			if min(g.Answered, g.Unanswered, g.Sent-g.Answered-g.Unanswered, s.Answered, s.Sent-s.Answered) < 0 || min(s.FreshTokens, s.CachedTokens) < 0 {
				w.t.Fatalf("%s counts %+v", a.ID, g)
			}
		}
	}
}

// openQuestions counts by the history, since an agent keeps only its latest commands.
func (w *asideWorld) openQuestions() (open int) {
	for _, e := range w.entries {
		if c := e.Command; c != nil && c.Text != "" {
			open += map[meanwhile.CommandState]int{meanwhile.CommandRequested: 1, meanwhile.CommandAnswered: -1, meanwhile.CommandExpired: -1}[c.State]
		}
	}
	return open
}

func TestAsidesKeepTheirRulesWhateverHappens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &asideWorld{world: newWorld(t), out: map[string]string{}}
		for _, e := range family[:3] {
			e.Kind, e.Policy = meanwhile.KindStart, &meanwhile.Policy{
				CheckinAfterMs: threshold.Milliseconds(), CheckinsOff: rapid.IntRange(0, 5).Draw(t, "off") == 5,
				Via: rapid.SampledFrom([]meanwhile.Via{"auto", "aside", "auto", "reminder"}).Draw(t, "via"),
			}
			w.starts = append(w.starts, e)
			w.tell(event.Event{Event: e, Asides: new(true)})
		}
		for range 150 {
			w.step(t)
			w.check()
		}
		// One wait gives up the aside that is out, and the other the bridge that fetches no more.
		w.wait(2 * time.Minute)
		w.wait(time.Minute)
		w.check()
		if open := w.openQuestions(); open != 0 {
			t.Fatalf("%d questions are neither answered nor expired", open)
		}
	})
}
