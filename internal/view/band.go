package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

const (
	// harnessColumns is what a harness keeps of its own row of an agent, for the type, the time and the tokens.
	harnessColumns = 42
	// harnessRows is how many of those it shows without scrolling.
	harnessRows = 5
)

// Band is the tree under root for a harness that has a row for each agent in
// rowed, and shows root's elsewhere. The lines are those of the other live
// children, and the newest check-in, whole. The labels are for the harness's rows.
// A child that needs a look gets a line if its row may be cut or out of sight.
func (v View) Band(root string, agents []meanwhile.Agent, rowed []string) (lines []string, labels map[string]string) {
	live, labels := liveAgents(agents), map[string]string{}
	reporter := v.newestReporter(live)
	room := max(v.room()-harnessColumns, minRow)
	cramped := room < 3*minRow || len(rowed) > harnessRows
	var others []meanwhile.Agent
	for i, a := range live {
		if i == reporter {
			a.Checkin.Report, a.Said = nil, nil // its words are in the card
		}
		switch {
		case a.ID == root:
		case !slices.Contains(rowed, a.ID):
			others = append(others, a)
		case cramped && urgency(a) >= unknown:
			others, labels[a.ID] = append(others, a), mark(a)+clean(a.Label)
		default:
			labels[a.ID] = v.rowLabel(a, room)
		}
	}
	lines = v.childLines(others, maxStatusLines-1)
	if reporter >= 0 {
		a := live[reporter]
		card := v.Card(a, *a.Checkin.Report)
		changed := Join(card[0], v.changesFact(a.Changes).full)
		card[0] = firstFit(v.room(), Join(changed, money(a.CostUSD)), changed, card[0])
		lines = append(lines, card...)
	}
	return lines, labels
}

// RootRow is the row that Band leaves out, or "" while root is not live.
func (v View) RootRow(root string, agents []meanwhile.Agent) string {
	for _, a := range liveAgents(agents) {
		if a.ID == root {
			return v.fit(v.agentRow(aboveChildren(a)), v.room())
		}
	}
	return ""
}

// rowLabel is a's task and row, and its own words if there is room.
func (v View) rowLabel(a meanwhile.Agent, room int) string {
	r := v.agentRow(a)
	task := cut(mark(a)+clean(a.Label), max(room/2, room-sepCells-Cells(v.full(r))))
	line := Join(task, v.fit(r, room-Cells(task)-sepCells))
	// The harness cuts the words at the row's edge.
	switch words := v.ownWords(a); {
	case words.value == "":
		return line
	case a.Checkin.Report != nil:
		return Join(line, words.value)
	default:
		return Join(line, v.inline(words))
	}
}
