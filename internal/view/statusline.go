package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
)

const (
	maxStatusLines = 6
	// minRow is the fewest cells in which a row says something beside its timer.
	minRow = 20
)

// StatusLine is the tree of agents under root, in at most six lines for a
// harness's status line: root's row, a line for each live descendant, and the
// newest check-in of a live agent, whose header doubles as that agent's line.
// Root may be idle, ended or missing, and then has no row. The result is empty
// when nothing is live.
func (v View) StatusLine(root string, agents []meanwhile.Agent) []string {
	live := liveAgents(agents)
	reporter := v.newestReporter(live)

	var lines []string
	var others []meanwhile.Agent
	for i, a := range live {
		switch {
		case a.ID == root && lines == nil:
			lines = append(lines, v.fit(v.agentRow(a), v.room()))
		case i != reporter:
			others = append(others, a)
		}
	}
	limit := cmp.Or(v.Lines, maxStatusLines)
	free := limit - len(lines)
	if reporter < 0 {
		return append(lines, v.childLines(others, free)...)
	}

	// The card keeps its header and one line, however many children there are.
	a := live[reporter]
	lines = append(lines, v.childLines(others, free-2)...)
	lines = append(lines, v.headerLine(a, a.ID != root))
	return append(lines, v.squeeze(v.fields(*a.Checkin.Report), v.room(), limit-len(lines))...)
}

// newestReporter is the index of the agent with the newest check-in, or -1.
func (v View) newestReporter(agents []meanwhile.Agent) int {
	newest := -1
	for i, a := range agents {
		r := a.Checkin.Report
		if r == nil || newest >= 0 && r.At.Before(agents[newest].Checkin.Report.At) {
			continue
		}
		if len(v.fields(*r)) > 0 {
			newest = i
		}
	}
	return newest
}

// childLines is a line for each child. With more than limit, the most urgent
// get theirs and the last line counts the rest.
func (v View) childLines(children []meanwhile.Agent, limit int) []string {
	if limit < 1 {
		return nil
	}
	var rest []meanwhile.Agent
	if len(children) > limit {
		children = urgentFirst(children)
		children, rest = children[:limit-1], children[limit-1:]
	}
	var lines []string
	for _, a := range children {
		lines = append(lines, v.childLine(a))
	}
	if len(rest) == 0 {
		return lines
	}
	entries := v.entries(rest)
	if len(entries) < len(rest) {
		entries = append(entries, "…")
	}
	return append(lines, cut(Join("+"+strconv.Itoa(len(rest)), strings.Join(entries, v.comma())), v.room()))
}

// childLine is a's name and row, then its Current or, until it has one, its
// task's label, which tells children of the same name apart.
func (v View) childLine(a meanwhile.Agent) string {
	room, r := v.room(), v.agentRow(a)
	var current field
	if a.Checkin.Report != nil {
		current = v.allFields(*a.Checkin.Report)[0]
	}
	if current.value == "" {
		line := v.namedRow(a, r, room)
		if spare := room - Cells(line) - sepCells; spare >= minValue {
			return Join(line, v.paint(dim, cut(clean(a.Label), spare)))
		}
		return line
	}

	overhead := sepCells + Cells(v.inline(field{label: current.label}))
	line := v.namedRow(a, r, room)
	if urgency(a) == 0 {
		// An ordinary row gives up detail to make room for the agent's words.
		line = v.namedRow(a, r, max(room-overhead-min(Cells(current.value), 2*minValue), min(room, 2*minRow)))
	}
	spare := room - Cells(line) - overhead
	if spare < min(minValue, Cells(current.value)) {
		return v.namedRow(a, r, room)
	}
	current.value = cut(current.value, spare)
	return Join(line, v.inline(current))
}

// namedRow is r after a's name, which takes a third of the room at most unless
// the row leaves it more.
func (v View) namedRow(a meanwhile.Agent, r row, room int) string {
	name := cut(v.name(a.Name), max(room/3, room-sepCells-Cells(v.full(r))))
	if room-Cells(name)-sepCells < max(Cells(r.timer), 1) {
		return v.fit(r, room)
	}
	return Join(v.paint(bold, name), v.fit(r, room-Cells(name)-sepCells))
}

// headerLine is the header of a's card, with a's row if asked and if there is
// room. A row with something urgent in it shortens the header to get that room.
func (v View) headerLine(a meanwhile.Agent, withRow bool) string {
	room, r := v.room(), v.agentRow(a)
	forms := v.headerForms(a, *a.Checkin.Report)
	header, urgent := firstFit(room, forms...), withRow && urgency(a) > 0
	if urgent {
		header = forms[len(forms)-1]
		want := sepCells + Cells(v.full(r))
		if i := slices.IndexFunc(forms, func(form string) bool { return Cells(form)+want <= room }); i >= 0 {
			header = forms[i]
		}
	}
	switch spare := room - Cells(header) - sepCells; {
	case withRow && spare >= min(minRow, Cells(v.full(r))):
		return Join(v.paint(bold, header), v.fit(r, spare))
	case urgent:
		return v.namedRow(a, r, room)
	default:
		return v.paint(bold, header)
	}
}
