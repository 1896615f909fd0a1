package view_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

func TestThreeLinesKeepTheNewestCheckin(t *testing.T) {
	working := &meanwhile.Activity{Phase: meanwhile.PhaseWorking}
	agents := []meanwhile.Agent{{ID: "root", State: meanwhile.StateRunning, Activity: working}}
	for i := range 5 {
		agents = append(agents, meanwhile.Agent{ID: strconv.Itoa(i), Parent: "root", State: meanwhile.StateRunning, Activity: working})
		agents[1].Checkin.Report = &meanwhile.Report{Current: strings.Repeat("Tracing the budget. ", 3), Why: "Two workers exhaust it.", Next: "Move it."}
		lines := view.View{Width: 80, Lines: 3}.StatusLine("root", agents)
		if len(lines) != 3 || !strings.Contains(lines[2], "Tracing the budget") {
			t.Errorf("with %d children:\n%s", i+1, strings.Join(lines, "\n"))
		}
	}
}
