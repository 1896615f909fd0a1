package core_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

// TestMain makes the properties repeatable; -rapid.seed=0 explores new cases.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "100", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const threshold = time.Minute

// family is a main agent, its two children and a grandchild. The last is off by policy.
var family = []meanwhile.Event{
	{Agent: "main", Policy: &meanwhile.Policy{CheckinAfterMs: threshold.Milliseconds()}},
	{Agent: "blocking", Parent: "main"},
	{Agent: "background", Parent: "main", Background: true},
	{Agent: "off", Parent: "background", Background: true, Policy: &meanwhile.Policy{CheckinsOff: true, CheckinAfterMs: threshold.Milliseconds()}},
}

func startFamily(t failer) *world {
	w := newWorld(t)
	for _, e := range family {
		e.Kind = meanwhile.KindStart
		w.send(e)
	}
	return w
}

func drawEvent(t *rapid.T) meanwhile.Event {
	e := rapid.SampledFrom(family).Draw(t, "agent")
	e.Kind = rapid.SampledFrom([]meanwhile.Kind{
		"boundary", "finishing", "tool-start", "tool-end", "report", "start", "text", "thinking", "model-request",
		"retry", "recover", "compact-start", "compact-end", "input-given", "input-needed", "usage", "idle", "end",
	}).Draw(t, "kind")
	n := rapid.IntRange(0, 5).Draw(t, "n")
	e.Call, e.Tool = fmt.Sprint(n), "Bash"
	e.Current, e.Next = "Rewriting the "+[]string{"lexer", "loader", "cache", "index", "router", "planner"}[n], "Run the unit tests"
	e.Text = []string{"Pins override the profile.", "Current: " + e.Current + "\nNext: " + e.Next}[n%2]
	return e
}

func TestTheParentRowFollowsParallelCalls(t *testing.T) {
	w := startFamily(t)
	for _, tool := range []string{"Grep", "Read"} {
		w.send(meanwhile.Event{Agent: "blocking", Kind: meanwhile.KindToolStart, Call: tool, Tool: tool})
		if got := w.agent("main").Activity.Agents[0].LastToolName; got != tool {
			t.Errorf("lastToolName is %s after %s has started", got, tool)
		}
	}
}

func TestRestartsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steady, restarted := startFamily(t), startFamily(t)
		for range 20 {
			e, d := drawEvent(t), rapid.SampledFrom([]time.Duration{0, time.Second, threshold}).Draw(t, "wait")
			steady.wait(d)
			restarted.wait(d)
			restarted.restart()
			if diff := cmp.Diff(steady.send(e), restarted.send(e)) + cmp.Diff(steady.snapshot(), restarted.snapshot(), exceptSaid); diff != "" {
				t.Fatalf("(-steady +restarted):\n%s", diff)
			}
		}
	})
}

func TestToolEventsMayRepeatAndRace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []meanwhile.Event
		calls := rapid.IntRange(1, 6).Draw(t, "calls")
		// Of several open calls the oldest is named, which does depend on their order.
		open, failed := rapid.IntRange(0, calls).Draw(t, "open"), rapid.Bool().Draw(t, "failed")
		for i := range calls {
			e := meanwhile.Event{Agent: "blocking", Kind: meanwhile.KindToolStart, Call: fmt.Sprint(i), Tool: "Bash", Digest: "same"}
			events = append(events, e)
			e.Kind, e.Failed = meanwhile.KindToolEnd, failed
			if i != open {
				events = append(events, e)
			}
		}
		repeats := rapid.SliceOf(rapid.SampledFrom(events)).Draw(t, "repeats")
		shuffled := rapid.Permutation(slices.Concat(events, repeats)).Draw(t, "order")

		outcome := func(events []meanwhile.Event) (during []*meanwhile.Activity, after []meanwhile.Agent) {
			w := startFamily(t)
			for _, e := range events {
				w.send(e)
			}
			during = append(during, w.agent("main").Activity, w.agent("blocking").Activity)
			if open < calls {
				w.send(meanwhile.Event{Agent: "blocking", Kind: meanwhile.KindToolEnd, Call: fmt.Sprint(open), Digest: "same", Failed: failed})
			}
			return during, w.snapshot().Agents
		}
		wantDuring, wantAfter := outcome(events)
		during, after := outcome(shuffled)
		if diff := cmp.Diff(wantDuring, during) + cmp.Diff(wantAfter, after); diff != "" {
			t.Fatalf("(-in order +shuffled):\n%s", diff)
		}
	})
}

func TestTokensRaiseNoRevision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := startFamily(t)
		for range rapid.IntRange(0, 20).Draw(t, "history") {
			w.send(drawEvent(t))
		}
		token := meanwhile.Event{
			Agent: rapid.SampledFrom(family).Draw(t, "agent").Agent, Text: "and then",
			Kind: rapid.SampledFrom([]meanwhile.Kind{meanwhile.KindThinking, meanwhile.KindText}).Draw(t, "kind"),
		}
		w.send(token)
		revision := w.m.Revision()
		for range 5 {
			w.wait(30 * time.Millisecond)
			w.send(token)
			w.send(meanwhile.Event{Agent: token.Agent, Kind: meanwhile.KindUsage, InputTokens: 10, OutputTokens: 1})
		}
		if a := w.agent(token.Agent); w.m.Revision() != revision || a.InputTokens != 50 || a.OutputTokens != 5 {
			t.Fatalf("the revision went from %d to %d, with %d and %d tokens", revision, w.m.Revision(), a.InputTokens, a.OutputTokens)
		}
	})
}

func TestLimits(t *testing.T) {
	refused := func(w *world, agent, parent, limit string) {
		t.Helper()
		e := event.New(agent, meanwhile.KindStart)
		e.Parent = parent
		revision := w.m.Revision()
		if _, err := w.try(e); err == nil || !strings.Contains(err.Error(), limit) || w.m.Revision() != revision {
			t.Errorf("got %v, want a refusal that names %s and changes nothing", err, limit)
		}
	}

	w := newWorld(t)
	for i := range 10_000 {
		w.send(meanwhile.Event{Agent: fmt.Sprint(i), Kind: meanwhile.KindStart})
	}
	refused(w, "one more", "", "10000")
	w.send(meanwhile.Event{Agent: "0", Kind: meanwhile.KindEnd})
	w.send(meanwhile.Event{Agent: "one more", Kind: meanwhile.KindStart})
	refused(w, "0", "", "10000")
	for i := range 10_000 {
		w.send(meanwhile.Event{Agent: fmt.Sprint(i), Kind: meanwhile.KindEnd})
	}
	if kept := len(w.snapshot().Agents); w.m.Live() != 1 || kept != core.MaxEnded+1 {
		t.Errorf("%d agents are live and %d in memory", w.m.Live(), kept)
	}

	w = newWorld(t)
	for i := range 32 {
		w.send(meanwhile.Event{Agent: fmt.Sprint(i + 1), Parent: fmt.Sprint(i), Kind: meanwhile.KindStart})
	}
	refused(w, "33", "32", "32")
}
