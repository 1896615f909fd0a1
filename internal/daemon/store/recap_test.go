package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

func minute(n int) time.Time { return time.Date(2026, 1, 2, 12, n, 0, 0, time.UTC) }

func TestARecapCountsWithinItsWindow(t *testing.T) {
	const m = 60_000
	const words = `'); DROP TABLE history; -- "kind":"tool" "state":"idle" "status":"FAILED"`
	state := func(agent string, at int, s meanwhile.State, p meanwhile.Phase) history.Entry {
		return history.Entry{Agent: agent, At: minute(at), Kind: history.State, State: s, Phase: p}
	}
	report := func(at int, found string) history.Entry {
		return history.Entry{Agent: "child", At: minute(at), Kind: history.Report, Report: &meanwhile.Report{Current: "Reading", Found: found}}
	}
	step := meanwhile.Step{ID: "build", Status: "FAILED"}
	s := open(t, t.TempDir())
	must(t, s.Commit(core.Changes{Agents: []*core.Agent{{ID: "main"}, {ID: "child"}, {ID: "asleep"}}, Entries: []history.Entry{
		state("asleep", 0, meanwhile.StateIdle, ""),
		state("main", 0, meanwhile.StateRunning, meanwhile.PhaseThinking),
		{Agent: "main", At: minute(1), Kind: history.Tool, Tool: "Bash", About: "earlier", DurationMs: m},
		{Agent: "main", At: minute(2), Kind: history.Report, Report: &meanwhile.Report{Found: "earlier"}},
		state("main", 5, meanwhile.StateRunning, meanwhile.PhaseTool),
		{Agent: "main", At: minute(5), Kind: history.Tool, Tool: "Bash", About: words, DurationMs: 8 * m, Failed: true},
		state("main", 13, meanwhile.StateNeedsInput, ""),
		state("main", 15, meanwhile.StateRunning, meanwhile.PhaseWaitingSubagents),
		report(16, "first"), report(16, "second"), report(17, ""), report(17, "third"), report(18, words), report(19, ""),
		{Agent: "child", At: minute(19), Kind: history.Step, Step: &meanwhile.Step{ID: words, Status: "IN_PROGRESS"}},
		{Agent: "child", At: minute(19), Kind: history.Step, Step: &step},
		state("main", 20, meanwhile.StateRunning, meanwhile.PhaseWaitingModel),
		state("main", 21, meanwhile.StateIdle, ""),
	}}, nil))
	main := meanwhile.Agent{ID: "main", Name: "main", State: meanwhile.StateIdle, Session: meanwhile.Totals{Files: 3}}
	recap, err := s.Recap(store.Window{Since: minute(10), Until: minute(30)}, map[string]store.Current{
		"main":   {Agent: main, Tally: history.Tally{PhaseMs: map[string]int64{"thinking": 99 * m}}},
		"asleep": {Agent: meanwhile.Agent{ID: "asleep", State: meanwhile.StateIdle}},
		"child":  {Agent: meanwhile.Agent{ID: "child", Parent: "main", Label: "Fix it"}, Tally: history.Tally{PhaseMs: map[string]int64{"thinking": 5 * m}}},
	})
	must(t, err)
	want := []history.Session{{
		ID: "main", Agent: main, Totals: main.Session, WholeSession: true,
		Time:  history.Time{ModelMs: 6 * m, CallsMs: 3 * m, WaitingMs: 11 * m},
		Calls: []history.Calls{{Tool: "Bash", About: words, Count: 1, Failed: 1, DurationMs: 3 * m}},
		Agents: []history.Member{{ID: "main", Label: "main", State: meanwhile.StateIdle}, {
			ID: "child", Label: "Fix it", FailedSteps: []meanwhile.Step{step},
			Checkins: []meanwhile.Report{*report(0, "second").Report, *report(0, "third").Report, *report(0, words).Report, *report(0, "").Report},
		}},
	}}
	if diff := cmp.Diff(want, recap.Sessions); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkRecap reads a million entries: 100 sessions of 10 agents, where one call in five takes a second or more.
func BenchmarkRecap(b *testing.B) {
	s := open(b, b.TempDir())
	current := map[string]store.Current{}
	for n := range 1000 {
		a := meanwhile.Agent{ID: fmt.Sprint("agent-", n), State: meanwhile.StateRunning}
		if n%10 != 0 {
			a.Parent = fmt.Sprint("agent-", n-n%10)
		}
		current[a.ID] = store.Current{Agent: a}
		entries := make([]history.Entry, 1000)
		for i := range entries {
			e := history.Entry{Kind: history.State, State: a.State, Phase: meanwhile.PhaseWaitingModel}
			switch {
			case i%200 == 1:
				e = history.Entry{Kind: history.Report, Report: &meanwhile.Report{Current: "Reading the lexer", Found: "It drops the last token"}}
			case i%20 == 0:
				e = history.Entry{Kind: history.Tool, Tool: "Bash", About: fmt.Sprint("Run suite ", i), DurationMs: 4000}
			case i%4 == 0:
				e = history.Entry{Kind: history.Tool, Tool: "Read", About: "docs/intro.md", DurationMs: 40}
			}
			e.Agent, e.At = a.ID, minute(10*n).Add(time.Duration(i)*time.Second)
			entries[i] = e
		}
		must(b, s.Commit(core.Changes{Agents: []*core.Agent{{ID: a.ID}}, Entries: entries}, nil))
		must(b, s.Fold())
	}
	b.ReportAllocs()
	for b.Loop() {
		recap, err := s.Recap(store.Window{Since: minute(0), Until: minute(0).AddDate(0, 0, 7)}, current)
		if err != nil || len(recap.Sessions) != 100 {
			b.Fatal(len(recap.Sessions), err)
		}
	}
}
