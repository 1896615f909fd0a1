package view

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
)

func TestActivity(t *testing.T) {
	const (
		grep = `{"name":"explore","lastPhase":"tool","lastToolName":"Grep"}`
		bash = `{"name":"tests","lastPhase":"tool","lastToolName":"Bash"}`
		wait = `"phase":"waiting-subagents"`
	)
	for _, tc := range []struct {
		payload string
		seconds int
		want    string
	}{
		{`"phase":"starting"`, 2, "Starting… · 2s"},
		{`"phase":"waiting-model"`, 12, "Waiting for model · 12s"},
		{`"phase":"preparing"`, 0, "Preparing next request… · 0s"},
		{`"phase":"compacting","reason":"threshold"`, 8, "Compacting context (threshold) · 8s"},
		{`"phase":"recovering"`, 1, "Recovering empty response · 1s"},
		{`"phase":"retrying","attempt":2,"retryDelayMs":7000,"error":{"code":"overloaded","providerStatus":529}`, 3,
			"Retrying in 4s · attempt 2 · overloaded (529) · 3s"},
		{wait + `,"subagentCount":1,"agents":[` + grep + `]`, 72, "Waiting for explore · Searching (Grep) · 1m12s"},
		{wait + `,"subagentCount":2,"agents":[` + grep + `,` + bash + `]`, 72,
			"Waiting for 2 subagents · explore Searching, tests Running · 1m12s"},
		{wait + `,"subagentCount":2`, 72, "Waiting for 2 subagents · 1m12s"},
		{`"phase":"thinking"`, 5, "Thinking · 5s"},
		{`"phase":"tool","tool":"Bash"`, 242, "Running (Bash) · 4m02s"},
		{`"phase":"working"`, 5, "Working… · 5s"},
		{`"phase":"working","mode":"plan"`, 5, "Planning… · 5s"},
		{`"phase":"working","mode":"goal"`, 5, "Pursuing goal… · 5s"},

		{`"phase":"dreaming","mode":"plan"`, 5, "Planning… · 5s"},
		{`"phase":"thinking"`, -30, "Thinking · 0s"},
		{`"phase":"thinking","since":"0001-01-01T00:00:00Z"`, 0, "Thinking"},
		{`"phase":"compacting"`, 8, "Compacting context · 8s"},
		{`"phase":"compacting","reason":"nightly"`, 8, "Compacting context (nightly) · 8s"},
		{`"phase":"tool"`, 1, "Running · 1s"},
		{`"phase":"tool","tool":"READ_FILE"`, 1, "Reading (READ_FILE) · 1s"},
		{`"phase":"tool","tool":"apply_patch"`, 1, "Editing (apply_patch) · 1s"},
		{`"phase":"tool","tool":"webfetch"`, 1, "Fetching (webfetch) · 1s"},
		{`"phase":"tool","tool":"{text}"`, 1, "Running ({text}) · 1s"},
		{`"phase":"tool","tool":"\u001b[2Ja\nb\u202e\u0007"`, 1, "Running (a b) · 1s"},
		{`"phase":"retrying","retryDelayMs":3001`, 3, "Retrying in 1s · 3s"},
		{`"phase":"retrying","retryDelayMs":1000,"retryAt":"2026-09-09T14:40:08.2Z"`, 3, "Retrying in 9s · 3s"},
		{`"phase":"retrying","attempt":2,"retryDelayMs":3000,"error":{"message":"reset","providerStatus":502}`, 3,
			"Retrying · attempt 2 · reset · 3s"},
		{`"phase":"retrying","error":{"providerStatus":502}`, 3, "Retrying · 502 · 3s"},
		{wait, 1, "Waiting for subagents · 1s"},
		{wait + `,"subagentCount":1`, 1, "Waiting for 1 subagent · 1s"},
		{wait + `,"agents":[{"name":"explore"}]`, 1, "Waiting for explore · 1s"},
		{wait + `,"agents":[{"name":"explore","needsInput":true}]`, 1, "Waiting for explore · needs you · 1s"},
		{wait + `,"subagentCount":3,"agents":[` + grep + `]`, 1, "Waiting for 3 subagents · explore Searching +2 · 1s"},
	} {
		a := meanwhile.Activity{Since: ago(tc.seconds)}
		if err := json.Unmarshal([]byte("{"+tc.payload+"}"), &a); err != nil {
			t.Fatal(err)
		}
		for _, width := range []int{0, Cells(tc.want)} {
			if got := english(width).Activity(a); got != tc.want {
				t.Errorf("%s at width %d:\n got %s\nwant %s", tc.payload, width, got, tc.want)
			}
		}
	}
}

func TestSignals(t *testing.T) {
	for _, tc := range []struct {
		signal       meanwhile.Signal
		onRow, alone string
	}{
		{busy, "busy", "long call (Bash) · busy · go, compile"},
		{inactive, "no local CPU for 3m", "long call (Bash) · no local CPU for 3m"},
		{meanwhile.Signal{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessUnknown}, "", "long call · activity unknown"},
		{signal: repeating, onRow: "same call and result ×5 in 2m"},
		{signal: meanwhile.Signal{Code: meanwhile.SignalRepeating, Count: 5, Calls: 3}, onRow: "same 3 calls and results ×5"},
		{signal: failing, onRow: "4 failed calls in a row"},
		{signal: meanwhile.Signal{Code: meanwhile.SignalLongModelWait}, onRow: "no reply yet"},
		{signal: meanwhile.Signal{Code: meanwhile.SignalUnanswered, Count: 1}, onRow: "1 check-in unanswered"},
		{signal: meanwhile.Signal{Code: meanwhile.SignalEndedAfterCheckin}, onRow: "ended right after a check-in"},
		{signal: meanwhile.Signal{Code: "low-disk"}, onRow: "low-disk"},
	} {
		v := english(0)
		if got, want := v.Row(running("a", "", "a", tool("Bash", 242), tc.signal)), Join("Running (Bash)", tc.onRow, "4m02s"); got != want {
			t.Errorf("Row = %q, want %q", got, want)
		}
		if tc.alone == "" {
			tc.alone = tc.onRow
		}
		if got := v.Signal(tc.signal); got != tc.alone {
			t.Errorf("Signal = %q, want %q", got, tc.alone)
		}
	}
}

func TestCard(t *testing.T) {
	want := []string{
		"Progress · " + explore.Label + " · 8m · reported 20s ago",
		"Current  Tracing configuration precedence across global and project profiles.",
		"Why      Two sources disagree.",
		"Found    Repository pins override the global profile.",
		"Next     Verify launch-time reconciliation.",
	}
	if diff := cmp.Diff(want, english(80).Card(explore, report)); diff != "" {
		t.Error(diff)
	}
}

func TestWrappedLineStartsWithNoMark(t *testing.T) {
	if diff := cmp.Diff([]string{"one", "two"}, wrap("one \ufe0ftwo", 4, 2)); diff != "" {
		t.Error(diff)
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Hour: "0s", 999 * time.Millisecond: "0s", 59 * time.Second: "59s", time.Minute: "1m00s",
		242 * time.Second: "4m02s", 3599 * time.Second: "59m59s", 64 * time.Minute: "1h04m", math.MaxInt64: "2562047h47m",
	} {
		if got := (View{}).Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}

func TestNothingLiveDrawsNothing(t *testing.T) {
	v := english(80)
	agents := []meanwhile.Agent{inState(family()[0], meanwhile.StateIdle), inState(explore, meanwhile.StateDone)}
	if got := v.Row(agents[0]) + v.Summary(agents) + strings.Join(v.StatusLine("p1", agents), "\n"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestSummaryOfOneTreeIsItsRow(t *testing.T) {
	agents := append(family(explore), inState(running("p2", "", "main", tool("", 0)), meanwhile.StateIdle))
	if got, want := (View{Now: now, Color: true}).Summary(agents), english(0).Row(agents[0]); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSummaryHasNoTmuxFormats(t *testing.T) {
	got := english(0).Summary([]meanwhile.Agent{running("a", "", "a", tool("#[bg=red]#{host}#(date)", 1))})
	if strings.Contains(got, "#") {
		t.Errorf("got %q", got)
	}
}

func TestForestBreaksCycles(t *testing.T) {
	var got []string
	for _, n := range forest([]meanwhile.Agent{
		{ID: "leaf", Parent: "b"}, {ID: "a", Parent: "b"}, {ID: "b", Parent: "a"}, {ID: "self", Parent: "self"},
	}) {
		got = append(got, strings.Repeat(">", n.depth)+n.ID)
	}
	if diff := cmp.Diff([]string{"b", ">leaf", ">a", "self"}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkStatusLine(b *testing.B) {
	agents := family(append(workers(6), explore, tests)...)
	for b.Loop() {
		catalogues.Clear() // as in a fresh process
		english(100).StatusLine("p1", agents)
	}
}

func TestAmount(t *testing.T) {
	for n, want := range map[int64]string{-1: "0", 999: "999", 1000: "1.0k", 9999: "9.9k", 999_999: "999k", 1_290_000: "1.2M", 45e6: "45M"} {
		if got := amount(n); got != want {
			t.Errorf("amount(%d) = %s, want %s", n, got, want)
		}
	}
}

func TestTheSignalsOfASilentHostAreNotStatedAsCurrent(t *testing.T) {
	a := meanwhile.Agent{
		ID: "a", State: meanwhile.StateRunning, StaleSince: ago(90), Signals: []meanwhile.Signal{inactive},
		Activity: &meanwhile.Activity{Phase: meanwhile.PhaseTool, Inferred: true},
	}
	v := View{Now: now}
	got := strings.Join(append(v.Tree([]meanwhile.Agent{a}), v.Standing(a)), "\n")
	if !strings.Contains(got, "stale") || strings.Contains(got, "CPU") || strings.Contains(got, "inferred") {
		t.Errorf("got\n%s", got)
	}
}

func TestNarrowAgreesWithTheLibraries(t *testing.T) {
	for r := rune(0xa0); r <= 0xffff; r++ {
		if s := "a" + string(r) + "a"; narrow(r) && (ansi.StringWidth(s) != 3 || ansi.StringWidthWc(s) != 3) {
			t.Errorf("%U is not one cell wide", r)
		}
	}
}
