package tui

import (
	"context"
	"fmt"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// inbox is three sessions, of which the one that works has six children.
func inbox() []meanwhile.Agent {
	session := func(id, title string, state meanwhile.State, waited int) meanwhile.Agent {
		return meanwhile.Agent{
			ID: id, Name: "main", Host: "laptop", Label: title, Branch: "fix/" + id, Project: "/src/" + id, Repository: "/src/shop",
			State: state, YourTurnSince: ago(waited), Terminal: &meanwhile.Terminal{Place: "work:1.2"},
		}
	}
	over, failed := session("facets", "Search facets", meanwhile.StateIdle, 720), session("log", "Upgrade logging", meanwhile.StateFailed, 900)
	over.Said = &meanwhile.Said{Text: "Two of the forty tests still fail. Should I drop them?"}
	failed.Error, failed.EndedAt = &meanwhile.RetryError{ProviderStatus: 400}, ago(900)
	agents := []meanwhile.Agent{team()[0], over, failed}
	for i := range 6 {
		child := running(fmt.Sprint("c", i), "main", fmt.Sprint("Task ", i), 400, inTool("Grep", 3))
		child.Checkin.Report = report()
		agents = append(agents, child)
	}
	return agents
}

func TestSessionsAndSixChildrenFitOneScreen(t *testing.T) {
	agents := inbox()
	screen := newDesk(80, 24, agents).screen()
	wantText(t, screen, "2 your turn · 1 working", "▌ × Upgrade logging", "failed · 400", "fix/facets  work:1.2   12m  “…Should I drop them?”", "Task 0", "Task 5")
	v := view.View{Width: 80, Now: noon}
	wantText(t, fmt.Sprint(v.Status(agents)), "2 your turn · 1 working", "✓ Search facets", "Should I drop them?")
	wantText(t, v.Summary(agents), "Upgrade logging: failed", "Search facets: your turn")
}

func TestAJumpNamesItsAgentExactly(t *testing.T) {
	d := newDesk(80, 24, inbox())
	d.Jump = func(_ context.Context, ref string) (meanwhile.Agent, string, error) {
		if ref != wire.Exactly("facets") {
			t.Errorf("jumped to %q", ref)
		}
		return d.source.agent(ref), "", nil
	}
	wantText(t, d.keys("jJ").screen(), "Jumped to Search facets.")
}
