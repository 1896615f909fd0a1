package render_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/render"
)

var now = time.Date(2026, 9, 9, 14, 38, 0, 0, time.UTC)

var explore = meanwhile.Agent{
	ID: "c1", Parent: "p1", Name: "explore", State: meanwhile.StateRunning, StartedAt: now.Add(-8 * time.Minute),
	Activity: &meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: "Grep", Since: now.Add(-5 * time.Second)},
	Checkin: meanwhile.Checkin{Report: &meanwhile.Report{
		Current: "Tracing configuration precedence.", Why: "Two sources disagree.", At: now.Add(-20 * time.Second),
	}},
}

func ExampleRow() {
	fmt.Println(render.Row(explore, render.Options{Now: now}))
	fmt.Println(render.Row(explore, render.Options{Now: now, Width: 20}))
	// Output:
	// Searching (Grep) · 5s
	// Searching · 5s
}

func ExampleCard() {
	fmt.Println(strings.Join(render.Card(explore, render.Options{Now: now}), "\n"))
	// Output:
	// Progress · explore · 8m · reported 20s ago
	// Current  Tracing configuration precedence.
	// Why      Two sources disagree.
}

func ExampleStatusLine() {
	s := meanwhile.Snapshot{Agents: []meanwhile.Agent{
		{ID: "p1", Name: "main", State: meanwhile.StateRunning, Activity: &meanwhile.Activity{
			Phase: meanwhile.PhaseWaitingSubagents, SubagentCount: 1, Since: explore.StartedAt,
		}},
		explore,
		{ID: "other", Name: "main", State: meanwhile.StateNeedsInput},
	}}
	fmt.Println(strings.Join(render.StatusLine(s, "p1", render.Options{Now: now}), "\n"))
	// Output:
	// Waiting for 1 subagent · 8m00s
	// Progress · explore · 8m · reported 20s ago · Searching (Grep) · 5s
	// Current  Tracing configuration precedence.
	// Why      Two sources disagree.
}
