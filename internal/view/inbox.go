package view

import (
	"strings"

	"github.com/meanwhile/meanwhile"
)

const (
	timerColumn = len("1h04m")
	// minWhat is the room that branches and panes leave for what a session does or wants.
	minWhat = 24
)

// Columns is the widths that line up the sessions of one screen. Zero leaves a column out.
type Columns struct{ title, branch, place int }

// InInbox reports whether a is a session that has a line in columns.
func InInbox(a meanwhile.Agent) bool { return a.Parent == "" && (!a.State.Ended() || YourTurn(a)) }

// Columns measures the sessions among agents. It returns nil for fewer than
// two: one needs no table.
func (v View) Columns(agents []meanwhile.Agent) *Columns {
	var c Columns
	sessions, room := 0, v.room()
	for _, a := range agents {
		if InInbox(a) {
			sessions++
			c.title = max(c.title, min(Cells(v.Title(a)), room*3/10, maxName))
			c.branch = max(c.branch, min(Cells(v.branchOf(a)), room/6, maxName/2))
			c.place = max(c.place, min(Cells(placeOf(a)), room/6, maxName/2))
		}
	}
	if sessions < 2 {
		return nil
	}
	for _, column := range []*int{&c.branch, &c.place} {
		if c.title+c.branch+c.place+timerColumn+3*gutter+minWhat > room {
			*column = 0
		}
	}
	return &c
}

// SessionLines is a session after its mark: name, branch, pane, timer, and what it does
// or wants. A wish that does not fit has a line of its own if whole is set, as has evidence.
func (v View) SessionLines(a meanwhile.Agent, c Columns, whole bool) []string {
	timer := v.elapsed(a)
	if Waits(a) {
		timer = v.age(waitingSince(a))
	}
	var lead string
	column := func(st style, text string, width int) {
		if width > 0 {
			text = cut(text, width)
			lead += v.paint(st, text) + strings.Repeat(" ", width-Cells(text)+gutter)
		}
	}
	column(bold, v.Title(a), c.title)
	column(dim, v.branchOf(a), c.branch)
	column(dim, lastOf(placeOf(a), c.place), c.place)
	lead = strings.TrimSuffix(lead, " ") + strings.Repeat(" ", max(timerColumn-Cells(timer), 0)) + v.paint(dim, timer)
	room := v.room() - Cells(lead) - gutter
	if room < minValue {
		return []string{v.paint(bold, cut(v.Title(a), v.room())), v.what(a)}
	}
	beside := v.within(room)
	if Signalled(a) && !Waits(a) || whole && Waits(a) {
		if all := v.what(a); !fits(all, room) {
			return []string{lead, all}
		}
	}
	return []string{lead + "  " + beside.what(a)}
}

// lastOf gives up the start of a pane's place, whose numbers tell it from its neighbours.
func lastOf(place string, room int) string {
	i := strings.LastIndex(place, ":")
	if i < 0 || fits(place, room) {
		return place
	}
	return cut(place[:i], room-Cells(place[i:])) + place[i:]
}

// what is what a wants of the user, or else its row.
func (v View) what(a meanwhile.Agent) string {
	switch calls := v.backgroundFact(a, false); {
	case worksInBackground(a) && len(a.Signals) == 0:
		return firstFit(v.room(), calls.full, calls.brief)
	case !Waits(a):
		return v.Standing(a)
	case needsUser(a):
		return v.paint(bold, v.wish(a))
	case a.State == meanwhile.StateFailed:
		return v.paint(red, v.wish(a))
	}
	return v.wish(a)
}

// Status is every agent. Several sessions are grouped as by Order, each on a
// line in columns, and those that wait for the user have little more than that.
func (v View) Status(agents []meanwhile.Agent) []string {
	columns := v.within(max(v.room()-2, 1)).Columns(agents)
	if columns == nil || v.room() < 2*minRow {
		return v.Tree(agents)
	}
	var lines []string
	ids := ShortIDs(agents)
	for i, g := range Order(agents) {
		if i > 0 {
			lines = append(lines, "")
		}
		members := make([]meanwhile.Agent, len(g.Nodes))
		for j, n := range g.Nodes {
			members[j] = *n.Agent
		}
		lines = append(lines, v.groupHeading(g.Title(), Join(v.CountParts(Count(members))))...)
		for _, n := range g.Nodes {
			lines = append(lines, v.nodeLines(n, ids[n.Agent.ID], columns)...)
		}
	}
	return lines
}

func (v View) groupHeading(title, counts string) []string {
	title = v.paint(bold, cut(title, v.room()))
	gap := min(v.room(), 80) - Cells(title) - Cells(counts)
	switch {
	case counts == "":
		return []string{title}
	case gap < gutter:
		return []string{title, cut(counts, v.room())}
	}
	return []string{title + strings.Repeat(" ", gap) + counts}
}
