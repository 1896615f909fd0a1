package tui

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

var rewrite = flag.Bool("update", false, "rewrite the golden files")

var noon = time.Date(2026, 9, 9, 12, 0, 0, 0, time.UTC)

func ago(seconds int) time.Time { return noon.Add(-time.Duration(seconds) * time.Second) }

func running(id, parent, label string, age int, activity meanwhile.Activity) meanwhile.Agent {
	return meanwhile.Agent{
		ID: id, Parent: parent, Name: id, Label: label, Harness: "claude", Host: "laptop", Project: "/src/shop",
		State: meanwhile.StateRunning, StartedAt: ago(age), Activity: &activity,
	}
}

func inTool(name string, seconds int) meanwhile.Activity {
	return meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: name, Since: ago(seconds)}
}

func report() *meanwhile.Report {
	return &meanwhile.Report{
		Current: "Tracing configuration precedence across global and project profiles.", Why: "Two sources disagree.",
		Found: "Repository pins override the global profile.", Next: "Verify launch-time reconciliation.", At: ago(20),
	}
}

// team is in the order of starting, which is not the dashboard's.
func team() []meanwhile.Agent {
	parent := running("main", "", "", 1300, meanwhile.Activity{Phase: meanwhile.PhaseWaitingSubagents, Since: ago(500), SubagentCount: 3})
	parent.Model, parent.InputTokens, parent.OutputTokens = "claude-opus-5", 1_240_000, 31_000

	explore := running("explore", "main", "Map config precedence", 480, inTool("Grep", 3))
	explore.Model, explore.InputTokens, explore.OutputTokens = "claude-haiku-5", 48_200, 2_150
	explore.Step, explore.StepCount = &meanwhile.Step{Number: 2, Name: "Trace", Status: "IN_PROGRESS"}, 5
	explore.Checkin = meanwhile.Checkin{State: meanwhile.CheckinAnswered, AskedCount: 1, AnsweredCount: 1, Report: report()}

	docs := running("docs", "main", "Fix a typo in the README", 470, inTool("Edit", 1))
	docs.Checkin = meanwhile.Checkin{
		State: meanwhile.CheckinUnanswered, AskedAt: ago(250), AskedCount: 2, AnsweredCount: 1,
		Report: &meanwhile.Report{Current: "Moving the site to a new theme.", Next: "Rewrite the navigation.", At: ago(440)},
	}

	deploy := running("deploy", "main", "Publish to staging", 400, inTool("Bash", 390))
	deploy.Signals = []meanwhile.Signal{{Code: meanwhile.SignalLongTool, Tool: "Bash", Process: meanwhile.ProcessInactive, InactiveSince: ago(200)}}

	ended := func(id string, state meanwhile.State, seconds int) meanwhile.Agent {
		a := running(id, "main", "Check the style", seconds+90, meanwhile.Activity{})
		a.State, a.Activity, a.EndedAt = state, nil, ago(seconds)
		return a
	}

	review := running("review", "", "Review the migration", 200, meanwhile.Activity{})
	review.Project, review.State, review.Activity = "/src/billing", meanwhile.StateNeedsInput, nil
	review.Input = &meanwhile.Input{Reason: "permission", Since: ago(75)}
	return []meanwhile.Agent{parent, ended("old", meanwhile.StateDone, 900), ended("lint", meanwhile.StateFailed, 60), explore, docs, deploy, review}
}

// crowd is n agents in trees of ten, each with a card.
func crowd(n int) []meanwhile.Agent {
	agents := make([]meanwhile.Agent, n)
	for i := range agents {
		a := &agents[i]
		*a = running(fmt.Sprint("agent-", i), "", "Map config precedence", 480, inTool("Grep", 3))
		a.Project, a.Model, a.InputTokens, a.Checkin.Report = fmt.Sprint("/src/project-", i/50), "claude-haiku-5", 48_200, report()
		if i%10 > 0 {
			a.Parent = agents[i-i%10].ID
		}
	}
	return agents
}

func entries() []history.Entry {
	r := report()
	all := []history.Entry{
		{At: ago(480), Kind: history.Start},
		{At: ago(479), Kind: history.State, State: meanwhile.StateRunning, Phase: meanwhile.PhaseThinking},
		{At: ago(400), Kind: history.Step, Step: &meanwhile.Step{Number: 2, Name: "Trace"}},
		{At: ago(120), Kind: history.Signal, Signal: &meanwhile.Signal{Code: meanwhile.SignalLongTool, Tool: "Bash", Process: meanwhile.ProcessBusy}},
		{At: ago(300), Kind: history.Tool, Tool: "Bash", DurationMs: 262_000},
		{At: ago(38), Kind: history.Remind, Reason: "due"},
		{At: r.At, Kind: history.Report, Report: r},
	}
	for i := range all {
		all[i].Seq = int64(i + 1)
	}
	return all
}

// fake is a Source whose answers a test sets.
type fake struct {
	agents   []meanwhile.Agent
	history  []history.Entry
	refusal  error
	commands []string
	snapshot func(context.Context, wire.Query) (meanwhile.Snapshot, error)
}

func (f *fake) Snapshot(ctx context.Context, q wire.Query) (meanwhile.Snapshot, error) {
	return f.snapshot(ctx, q)
}

func (f *fake) agent(ref string) meanwhile.Agent {
	id, _ := wire.Exact(ref)
	return f.agents[slices.IndexFunc(f.agents, func(a meanwhile.Agent) bool { return a.ID == id })]
}

func (f *fake) ThreadPart(_ context.Context, id string, r history.Range) (history.Thread, error) {
	return r.Select(history.Thread{
		Agent:   f.agent(id),
		Tally:   history.Tally{PhaseMs: map[string]int64{"tool": 301_000, "thinking": 179_000}},
		History: f.history,
	}), f.refusal
}

func (f *fake) Command(_ context.Context, id string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error) {
	f.commands = append(f.commands, strings.TrimSpace(fmt.Sprint(kind, " ", f.agent(id).ID, " ", text)))
	return f.agent(id), f.refusal
}

// desk drives a model as Bubble Tea would, at a time that the test sets.
type desk struct {
	*model
	source *fake
	time   time.Time
}

func newDesk(width, height int, agents []meanwhile.Agent) *desk {
	d := &desk{source: &fake{history: entries()}, time: noon}
	d.model = newModel(context.Background(), Options{Source: d.source}, func() time.Time { return d.time })
	d.do(tea.WindowSizeMsg{Width: width, Height: height})
	return d.show(agents)
}

func (d *desk) do(msg tea.Msg) *desk {
	for {
		_, cmd := d.Update(msg)
		d.View()
		if cmd == nil {
			return d
		}
		msg = cmd()
	}
}

func (d *desk) show(agents []meanwhile.Agent) *desk {
	d.source.agents = agents
	return d.do(update{snapshot: meanwhile.Snapshot{Agents: agents}})
}

// keys presses each key that it knows by name, and types anything else.
func (d *desk) keys(keys ...string) *desk {
	named := map[string]tea.KeyPressMsg{
		"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight},
		"backspace": {Code: tea.KeyBackspace}, "delete": {Code: tea.KeyDelete}, "home": {Code: tea.KeyHome}, "ctrl+w": {Code: 'w', Mod: tea.ModCtrl},
	}
	for _, key := range keys {
		if msg, ok := named[key]; ok {
			d.do(msg)
			continue
		}
		for _, r := range key {
			d.do(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return d
}

func (d *desk) screen() string { return d.View().Content }

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *rewrite {
		if err := os.WriteFile(path, []byte(got+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got+"\n"); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, diff)
	}
}
