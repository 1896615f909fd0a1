package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

// harnessColumns is what a harness keeps of its own row of an agent, for the type, the time and the tokens.
const harnessColumns = 42

// Band is the tree under root for a harness that has a row for each agent in
// rowed, and shows root's elsewhere. The lines are those of the other live
// children, and the newest check-in, whole. The labels are for the harness's rows.
func (v View) Band(root string, agents []meanwhile.Agent, rowed []string) (lines []string, labels map[string]string) {
	live, labels := liveAgents(agents), map[string]string{}
	reporter := v.newestReporter(live)
	var others []meanwhile.Agent
	for i, a := range live {
		if i == reporter {
			a.Checkin.Report = nil // it is in the card
		}
		switch {
		case a.ID == root:
		case slices.Contains(rowed, a.ID):
			labels[a.ID] = v.rowLabel(a, max(v.room()-harnessColumns, 2*minRow))
		default:
			others = append(others, a)
		}
	}
	lines = v.childLines(others, maxStatusLines-1)
	if reporter >= 0 {
		a := live[reporter]
		if a.Label != "" {
			a.Name = a.Label // its siblings are of the same type
		}
		lines = append(lines, v.Card(a, *a.Checkin.Report)...)
	}
	return lines, labels
}

// rowLabel is a's task and row, and its Current if there is room.
func (v View) rowLabel(a meanwhile.Agent, room int) string {
	r := v.agentRow(a)
	task := cut(clean(a.Label), max(room/3, room-sepCells-Cells(v.full(r))))
	line := Join(task, v.fit(r, room-Cells(task)-sepCells))
	if report := a.Checkin.Report; report != nil {
		// The harness cuts it at the row's edge.
		line = Join(line, clean(report.Current))
	}
	return line
}
