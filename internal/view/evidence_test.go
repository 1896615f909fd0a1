package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

func inCall(id, task, toolName, about string, seconds int, signals ...meanwhile.Signal) meanwhile.Agent {
	call := tool(toolName, seconds)
	call.About = about
	a := running(id, "p1", "general-purpose", call, signals...)
	a.Label = task
	for i, s := range a.Signals {
		if s.Code == meanwhile.SignalLongTool {
			a.Signals[i].Tool, a.Signals[i].About = toolName, about
		}
	}
	return a
}

// sixOfAKind is a session whose children differ only in their evidence.
func sixOfAKind() []meanwhile.Agent {
	const long = meanwhile.SignalLongTool
	suite := inCall("c1", "Run integration suite", "Bash", "Run the suite (make test)", 490,
		meanwhile.Signal{Code: long, Process: meanwhile.ProcessBusy, OutputAt: ago(1), LastLine: "ok  shop/cart"})
	typo := inCall("c2", "Fix changelog typo", "Read", "CHANGELOG.md", 1)
	typo.Changes, typo.CostUSD = &meanwhile.Changes{Files: 1, Added: 1, Removed: 1, Recent: []string{"CHANGELOG.md"}}, 0.04
	review := inCall("c3", "Review the cart", "Grep", "", 2)
	review.Said = &meanwhile.Said{Text: "Now the rounding of discounts.", At: ago(4)}
	drift := reporting(inCall("c4", "Fix README typo", "Edit", "docs/guide/intro.md", 2, meanwhile.Signal{Code: meanwhile.SignalManyFiles, Count: 41}),
		meanwhile.Report{Current: "Applying the same wording across the handbook.", Why: "It has the same typo.", At: ago(20)})
	drift.Changes = &meanwhile.Changes{Files: 41, Added: 81, Removed: 41, Recent: []string{"docs/guide/a.md", "docs/b.md"}}
	drift.InputTokens, drift.CachedTokens, drift.OutputTokens, drift.CostUSD = 4_700_000, 4_606_000, 31_000, 2.1
	fetch := inCall("c5", "Fetch the API schema", "Bash", "Download the schema (curl)", 372,
		meanwhile.Signal{Code: long, Process: meanwhile.ProcessInactive, InactiveSince: ago(360), Cause: meanwhile.CauseNetwork})
	image := inCall("c6", "Build the image", "Bash", "docker build", 130, meanwhile.Signal{Code: long, Process: meanwhile.ProcessUnknown})

	agents := family(suite, typo, review, drift, fetch, image)
	main := &agents[0]
	for i := range main.Activity.Agents {
		main.Activity.Agents[i].Label = agents[i+1].Label
	}
	main.Session = meanwhile.Totals{Files: 42, Added: 82, Removed: 42, InputTokens: 5_000_000, CachedTokens: 4_800_000, OutputTokens: 40_000, CostUSD: 3.4}
	return agents
}

func TestGoldenEvidence(t *testing.T) {
	var p page
	agents := sixOfAKind()
	for _, v := range []View{english(120), english(80), {Language: "de", Width: 100, Now: now}} {
		p.add("status line", v, v.StatusLine("p1", agents)...)
		p.add("line", v, v.Summary(agents))
	}
	for _, width := range []int{117, 77} {
		v := english(width)
		band, labels := v.Band("p1", agents, []string{"c1", "c2", "c3", "c4", "c5", "c6"})
		for _, id := range slices.Sorted(maps.Keys(labels)) {
			band = append(band, id+": "+labels[id])
		}
		p.add("band and labels", v, band...)
	}
	p.add("tree", english(80), english(80).Tree(agents)...)
	p.check(t, "evidence")
}

func TestEvidenceInARow(t *testing.T) {
	waits := func(cause meanwhile.Cause) meanwhile.Signal {
		return meanwhile.Signal{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessInactive, Cause: cause, Port: 3000, WithLabel: "Lint"}
	}
	limited := running("a", "", "a", meanwhile.Activity{Phase: meanwhile.PhaseRetrying, Since: ago(9), LimitResetsAt: ago(-2520)})
	asks := inState(limited, meanwhile.StateNeedsInput)
	asks.Input.About, asks.Input.Command = "Publish (npm publish)", "npm publish --tag next"
	two := inCall("a", "", "Bash", "make", 9, busy)
	two.Signals = append(two.Signals, inCall("", "", "Bash", "curl", 0, waits(meanwhile.CauseNetwork)).Signals...)
	for want, a := range map[string]meanwhile.Agent{
		"Running (git rebase) · no local CPU · waiting for input · 9s":                           inCall("a", "", "Bash", "git rebase", 9, waits(meanwhile.CauseInput)),
		"Serve it · no local CPU · listening on port 3000 · 9s":                                  inCall("a", "", "Bash", "Serve it", 9, waits(meanwhile.CauseListening)),
		"Running (cargo) · no local CPU · waiting on a lock held by Lint · 9s":                   inCall("a", "", "Bash", "cargo", 9, waits(meanwhile.CauseLock)),
		"Running (make) · curl · no local CPU · waiting on a connection · busy · 9s":             two,
		"Retrying · rate limit resets in 42m · 9s":                                               limited,
		"needs you (permission) · Publish (npm publish) · 12s · command: npm publish --tag next": asks,
		"Editing (a.go) · a.go also changed by Docs · 9s":                                        inCall("a", "", "Edit", "a.go", 9, meanwhile.Signal{Code: meanwhile.SignalSharedFile, Count: 1, File: "a.go", WithLabel: "Docs"}),
		"Editing (a.go) · spent $5.20 · 9s":                                                      inCall("a", "", "Edit", "a.go", 9, meanwhile.Signal{Code: meanwhile.SignalSpend, CostUSD: 5.2}),
	} {
		if got := english(0).StatusLine("a", []meanwhile.Agent{a})[0]; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestAServerIsAnAlarmOnlyIfItsAgentWaitsForIt(t *testing.T) {
	a := inCall("a", "", "Bash", "npm run dev", 90,
		meanwhile.Signal{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessInactive, Cause: meanwhile.CauseListening, Port: 3000})
	if !Signalled(a) {
		t.Error("no alarm in the foreground")
	}
	a.Activity = &meanwhile.Activity{Phase: meanwhile.PhaseThinking, Since: ago(3)}
	a.BackgroundCalls = []meanwhile.BackgroundCall{{Tool: "Bash", About: "npm run dev", Since: ago(90)}}
	for _, process := range []meanwhile.ProcessState{meanwhile.ProcessInactive, meanwhile.ProcessIdle} {
		a.Signals[0].Process = process
		if got, want := english(0).Row(a), "Thinking · background: npm run dev · listening on port 3000 · 3s"; urgency(a) != calm || got != want {
			t.Errorf("%s: urgency %d, row %q", process, urgency(a), got)
		}
	}
}

func TestNoChildThatNeedsALookIsOnlyCounted(t *testing.T) {
	for n := 1; n <= 6; n++ {
		children := append(workers(4), explore)
		for i := range n {
			children = append(children, inCall(fmt.Sprint("s", i), fmt.Sprint("Hung ", i), "Bash", "curl", 200, inactive))
		}
		text := strings.Join(english(80).StatusLine("p1", family(children...)), "\n")
		if strings.Count(text, "◆ Hung ") != n {
			t.Errorf("with %d:\n%s", n, text)
		}
	}
}

func TestTimeByCall(t *testing.T) {
	call := func(about string, ms int64) history.Entry {
		return history.Entry{Kind: history.Tool, Tool: "Bash", About: about, DurationMs: ms}
	}
	var calls CallTimes
	for _, e := range []history.Entry{call("go vet", 50_000), call("go test", 40_000), {Kind: history.Start}, call("go test", 30_000), call("", 5)} {
		calls.Add(e)
	}
	got := english(0).TimeByCall(calls)
	if diff := cmp.Diff([]string{"  1m10s    ×2  Bash · go test", "    50s    ×1  Bash · go vet", "    5ms    ×1  Bash"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTimeByCallKeepsTheTotalOfAGroupThatFellBehind(t *testing.T) {
	var calls CallTimes
	add := func(about string, ms int64) {
		calls.Add(history.Entry{Kind: history.Tool, Tool: "Bash", About: about, DurationMs: ms})
	}
	add("slow and steady", 9000)
	for i := range 20 {
		add(string(rune('a'+i)), 10_000)
	}
	add("slow and steady", 9000)
	got := english(0).TimeByCall(calls)
	want := []string{"    18s    ×2  Bash · slow and steady", "    10s    ×1  Bash · a", "  2m10s   ×13  other calls"}
	if diff := cmp.Diff(want, []string{got[0], got[1], got[len(got)-1]}); diff != "" || len(got) != 9 {
		t.Error(got, diff)
	}
}
