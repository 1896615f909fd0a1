package web

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

func busyAgent(now time.Time) meanwhile.Agent {
	return meanwhile.Agent{
		ID: "kid", Parent: "main", Name: "ex\x1b[31mplore", Label: "Map \u202econfig", Model: "small", State: meanwhile.StateRunning,
		StartedAt: now.Add(-8 * time.Minute), InputTokens: 1_250_000, OutputTokens: 3400,
		Activity: &meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: "Bash", Since: now.Add(-242 * time.Second)},
		Signals: []meanwhile.Signal{
			{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessBusy},
			{Code: "from-a-later-release"},
		},
		Step: &meanwhile.Step{Number: 2, Name: "Scan", Status: "IN_PROGRESS"}, StepCount: 5,
		Checkin: meanwhile.Checkin{
			State: meanwhile.CheckinUnanswered, AskedAt: now.Add(-4 * time.Minute),
			Report: &meanwhile.Report{Current: "Two  spaces.", Next: "<b>Verify</b>\nit.", At: now.Add(-20 * time.Second)},
		},
	}
}

func TestAnAgentIsWordedAsInTheTerminal(t *testing.T) {
	now := time.UnixMilli(1_000_000)
	a := busyAgent(now)
	want := agent{
		ID: "kid", Depth: 1, Name: "explore", Label: "Map config", Title: "Map config", Detail: "explore", State: "running",
		Phase: "tool", Since: 758_000, StartedAt: 520_000,
		Row: "Running (Bash) · 4m02s", Elapsed: "8m", About: "small · 1.2M in, 3.4k out",
		Facts: []fact{
			{"signal", "long-tool", "long call · busy"},
			{"notable", "from-a-later-release", "from-a-later-release"},
			{"step", "", "step 2 of 5 · Scan"},
			{"checkin", "", "check-in · asked 4m ago, no answer"},
		},
		Card: &card{980_000, "Progress · Map config · reported 20s ago", []field{{"Current", "Two spaces."}, {"Next", "<b>Verify</b> it."}}},
	}
	if diff := cmp.Diff(want, describe(view.View{Now: now}, view.Node{Agent: &a, Depth: 1})); diff != "" {
		t.Error(diff)
	}
}

func TestAnAgentOfASilentHostIsOnlyStale(t *testing.T) {
	now := time.UnixMilli(1_000_000)
	a := busyAgent(now)
	a.StaleSince = now.Add(-time.Minute)
	got := describe(view.View{Now: now}, view.Node{Agent: &a})
	if got.State != "stale" || got.Since != 940_000 || !strings.HasPrefix(got.Row, "stale") || len(got.Facts) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAFrameHasEveryIDAndOnlyTheAgentsThatChanged(t *testing.T) {
	agents := []meanwhile.Agent{
		{ID: "a", Host: "laptop", Project: "/src/shop", State: meanwhile.StateIdle},
		{ID: "b", Host: "ci", State: meanwhile.StateIdle},
	}
	var frames framer
	frames.take(agents)
	first := frames.next(view.View{})
	if len(first.Changed) != 2 {
		t.Fatalf("the first frame has %+v", first.Changed)
	}
	agents[1].State = meanwhile.StateNeedsInput
	frames.take(agents)
	f := frames.next(view.View{})
	want := []group{{"no project", "", "ci", []string{"b"}}, {"shop", "/src/shop", "laptop", []string{"a"}}}
	if diff := cmp.Diff(want, f.Groups); diff != "" || len(f.Changed) != 1 || f.Changed[0].Row != "needs you" ||
		f.Changed[0].Version == first.Changed[1].Version {
		t.Errorf("%s\n%+v", diff, f.Changed)
	}
	if f := frames.next(view.View{Now: time.Unix(1, 0)}); len(f.Changed) > 0 {
		t.Errorf("a tick changed agents that have no timer: %+v", f.Changed)
	}
}

// BenchmarkFrame words and encodes 500 agents: after an event of one of them,
// and after a tick, which moves every timer.
func BenchmarkFrame(b *testing.B) {
	for name, elapsed := range map[string]time.Duration{"event": 0, "tick": time.Second} {
		b.Run(name, func(b *testing.B) {
			v := view.View{Now: time.Now()}
			agents := make([]meanwhile.Agent, 500)
			for i := range agents {
				agents[i] = busyAgent(v.Now)
				agents[i].ID = strconv.Itoa(i)
			}
			var frames framer
			frames.take(agents)
			frames.next(v)
			for b.Loop() {
				v.Now = v.Now.Add(elapsed)
				if elapsed == 0 {
					agents[0].OutputTokens++
					frames.take(agents)
				}
				if _, err := json.Marshal(frames.next(v)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
