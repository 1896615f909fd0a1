package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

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
// The check-in gives way to agents that need a look, and what is healthy, root's
// row too, gives way to those and to the check-in's Why and Found. Root may be idle, ended
// or missing, and then has no row. The result is empty when nothing is live.
func (v View) StatusLine(root string, agents []meanwhile.Agent) []string {
	live := liveAgents(agents)
	reporter := v.newestReporter(live)

	var lines []string
	var children, others []meanwhile.Agent
	for i, a := range live {
		if a.ID == root && lines == nil {
			lines = append(lines, v.fit(v.agentRow(aboveChildren(a)), v.room()))
			continue
		}
		children = append(children, a)
		if i != reporter {
			others = append(others, a)
		}
	}
	limit := cmp.Or(v.Lines, maxStatusLines)
	free := limit - len(lines)
	if reporter < 0 {
		return append(lines, v.childLines(children, free)...)
	}
	a, n := live[reporter], needingALook(others)
	fields, needs := v.statusFields(a)
	if n > 0 && n+needs > free && n+2 <= limit && len(lines) > 0 && a.ID != root && isCalmRoot(root, live) {
		lines, free = nil, limit
	}
	// The card needs its header and one line.
	if n > 0 && n > free-2 {
		return append(lines, v.childLines(children, free)...)
	}
	room := max(n, min(free-needs, max(n+1, free-len(fields))))
	if room == n {
		others = urgentFirst(others)[:n]
	}
	rows := v.childLines(others, room)
	if free-len(rows) == 2 {
		fields = v.fields(*a.Checkin.Report) // a Why alone would explain nothing
	}
	card := append([]string{v.headerLine(a, a.ID != root)}, v.squeeze(fields, v.room(), free-len(rows)-1)...)
	at := len(rows)
	if a.ID != root && urgency(a) >= unknown {
		at = min(at, needingALook(others))
	}
	return append(lines, slices.Insert(rows, at, card...)...)
}

// Lagging is StatusLine for a harness that redraws it only every so often, and one more line that says so.
func (v View) Lagging(root string, agents []meanwhile.Agent, lag time.Duration) []string {
	lines := v.StatusLine(root, agents)
	if len(lines) == 0 {
		return nil
	}
	return append(lines, cut(v.say("rows-lag", "t", v.Duration(lag)), v.room()))
}

// statusFields is a's check-in with Why and Found as the last to go, and the lines that
// they and a header need. Beside a signal, Current is what the user judges by.
func (v View) statusFields(a meanwhile.Agent) (fields []field, needs int) {
	fields = v.allFields(*a.Checkin.Report)
	const current, why, found, next, essential = 0, 1, 2, 3, 2
	fields[next].keep, fields[current].keep, fields[why].keep, fields[found].keep = 0, 1, essential, essential+1
	if Signalled(a) {
		fields[current].keep = essential + 2
	}
	fields = slices.DeleteFunc(fields, func(f field) bool { return f.value == "" })
	for _, f := range fields {
		if f.keep >= essential {
			needs++
		}
	}
	return fields, 1 + max(needs, 1)
}

func isCalmRoot(root string, live []meanwhile.Agent) bool {
	return slices.ContainsFunc(live, func(a meanwhile.Agent) bool { return a.ID == root && urgency(a) < unknown })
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

// childLines is a line for each child, the most urgent first. With more than
// limit, the rest share the last line.
func (v View) childLines(children []meanwhile.Agent, limit int) []string {
	if limit < 1 {
		return nil
	}
	children = urgentFirst(children)
	var rest []meanwhile.Agent
	if len(children) > limit {
		children, rest = children[:limit-1], children[limit-1:]
	}
	var lines []string
	for _, a := range children {
		lines = append(lines, v.childLine(a))
	}
	if len(rest) == 0 {
		return lines
	}
	return append(lines, v.sharedLine(rest))
}

// sharedLine names those of agents that need a look, which come first, and counts the others.
func (v View) sharedLine(agents []meanwhile.Agent) string {
	n := needingALook(agents)
	if n == 0 {
		entries := v.entries(agents)
		if len(entries) < len(agents) {
			entries = append(entries, "…")
		}
		return cut(Join("+"+strconv.Itoa(len(agents)), strings.Join(entries, v.comma())), v.room())
	}
	var more string
	if n < len(agents) {
		more = "+" + strconv.Itoa(len(agents)-n)
	}
	share := (v.room()-sepCells-len(more))/n - sepCells
	var items []string
	for _, a := range agents[:min(n, maxListed)] {
		items = append(items, mark(a)+v.agentEntry(a, max(share-Cells(mark(a)+v.word(a)+": "), minValue)))
	}
	if line := Join(append(items, more)...); n <= maxListed && fits(line, v.room()) {
		return line
	}
	// Not even their names fit, so the line says how many need a look.
	return cut(Join(mark(agents[0])+v.say("need-a-look", "n", strconv.Itoa(n)), more, items[0]), v.room())
}

// mark sets apart a child that needs a look, without colour.
func mark(a meanwhile.Agent) string {
	switch urgency(a) {
	case needed:
		return "! "
	case turnFailed, turnOver:
		return Mark(a) + " "
	case signalled:
		return "◆ "
	case unknown:
		return "? "
	}
	return ""
}

// childLine is a's task and row, then its own words or, without those, its type.
func (v View) childLine(a meanwhile.Agent) string {
	room, r, words := v.room(), v.agentRow(a), v.ownWords(a)
	line := v.namedRow(a, r, room)
	if words.value != "" {
		overhead := sepCells + Cells(v.inline(field{label: words.label}))
		short := line
		if urgency(a) == calm && a.Checkin.Report != nil {
			// An ordinary row gives up detail to make room for a check-in.
			short = v.namedRow(a, r, max(room-overhead-min(Cells(words.value), 2*minValue), min(room, 2*minRow)))
		}
		if spare := room - Cells(short) - overhead; spare >= min(minValue, Cells(words.value)) {
			words.value = cut(words.value, spare)
			return Join(short, v.inline(words))
		}
	}
	if typed := Join(line, v.paint(dim, v.name(a.Name))); cleanName(a.Label) != "" && fits(typed, room) {
		return typed
	}
	return line
}

// namedRow is r after a's task or name, which takes a third of the room at
// most unless the row leaves it more.
func (v View) namedRow(a meanwhile.Agent, r row, room int) string {
	name := v.name(a.Name)
	if label := cleanName(a.Label); label != "" {
		name = mark(a) + label
	}
	name = cut(name, max(room/3, room-sepCells-Cells(v.full(r))))
	if room-Cells(name)-sepCells < max(Cells(r.timer), 1) {
		return v.fit(r, room)
	}
	return Join(v.paint(bold, name), v.fit(r, room-Cells(name)-sepCells))
}

// headerLine is the header of a's card, with a's row if asked and if there is
// room. A row with evidence in it shortens the header to get that room.
func (v View) headerLine(a meanwhile.Agent, withRow bool) string {
	room, r := v.room(), v.agentRow(a)
	forms := v.headerForms(a, *a.Checkin.Report)
	if label := cleanName(a.Label); withRow && label != "" {
		forms = slices.DeleteFunc(forms, func(form string) bool { return !strings.Contains(form, prefix(label, 16)) })
		forms = append(forms, Join(cut(label, 20), v.roughlyAgo(a.Checkin.Report.At)))
		for i := range forms {
			forms[i] = mark(a) + forms[i]
		}
	}
	header, urgent := firstFit(room, forms...), withRow && urgency(a) > calm
	if urgent || withRow && len(r.extras) > 0 {
		header = cut(forms[len(forms)-1], room)
		want := sepCells + Cells(v.fit(r, room))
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
