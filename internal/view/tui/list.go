package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

const (
	// endedFor is how long an ended agent stays in the list.
	endedFor = 10 * time.Minute
	// gutter is the cursor's column and a space.
	gutter = 2
)

// list is the agents on show, and the user's place among them. Only the items
// on screen are ever drawn, so drawing costs the same however many there are.
type list struct {
	filter   string
	allEnded bool

	// items point into shown.
	shown []meanwhile.Agent
	items []item
	// manyHosts says that a project's heading must name its host.
	manyHosts   bool
	cursor, top int
	// chosen is the agent that the cursor stays with as the order changes.
	// Until the user chooses one, it stays at the top.
	chosen string
	// drawn holds the items as the current frame has them, so that measuring
	// one and drawing it word it once.
	drawn map[drawing][]string
	// columns lines up the sessions in the current frame, if there are several.
	columns *view.Columns
	// sessions is the roots among items that have a line in them.
	sessions []meanwhile.Agent
}

type drawing struct {
	item int
	size size
}

type item struct {
	view.Node
	group *view.Group
}

func (l *list) arrange(agents []meanwhile.Agent, now time.Time) {
	words := strings.Fields(strings.ToLower(l.filter))
	l.shown, l.manyHosts = l.shown[:0], false
	for i := range agents {
		a := &agents[i]
		l.manyHosts = l.manyHosts || a.Host != agents[0].Host
		if (l.allEnded || !a.State.Ended() || now.Sub(a.EndedAt) < endedFor || view.YourTurn(*a)) && matches(a, words) {
			l.shown = append(l.shown, *a)
		}
	}
	l.items, l.sessions = l.items[:0], l.sessions[:0]
	groups := view.Order(l.shown)
	for i := range groups {
		for _, n := range groups[i].Nodes {
			if n.Agent.ID == l.chosen {
				l.cursor = len(l.items)
			}
			if n.Depth == 0 && view.InInbox(*n.Agent) {
				l.sessions = append(l.sessions, *n.Agent)
			}
			l.items = append(l.items, item{n, &groups[i]})
		}
	}
	l.cursor = max(min(l.cursor, len(l.items)-1), 0)
}

// matches reports whether each of words, in lower case, is somewhere in a.
func matches(a *meanwhile.Agent, words []string) bool {
	if len(words) == 0 {
		return true
	}
	fields := []string{a.ID, a.Name, a.Label, a.Branch, a.Project, a.Repository, a.Host, a.Harness, a.Model, string(a.State)}
	if a.Activity != nil {
		fields = append(fields, string(a.Activity.Phase), a.Activity.Tool, a.Activity.About)
	}
	if r := a.Checkin.Report; r != nil {
		fields = append(fields, r.Current, r.Why, r.Found, r.Next)
	}
	for _, s := range a.Signals {
		fields = append(fields, string(s.Code))
	}
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (l *list) selected() (meanwhile.Agent, bool) {
	if len(l.items) == 0 {
		return meanwhile.Agent{}, false
	}
	return *l.items[l.cursor].Agent, true
}

func (l *list) move(by int) {
	if len(l.items) > 0 {
		l.cursor = max(min(l.cursor+by, len(l.items)-1), 0)
		l.chosen = l.items[l.cursor].Agent.ID
	}
}

// draw returns at most height lines, scrolled to the cursor, and whether they
// leave anything out. Agents are brief where that keeps more of them on screen.
func (l *list) draw(p pen, height int) (lines []string, partial bool) {
	l.drawn = map[drawing][]string{}
	l.columns = p.within(p.Width - 2*gutter).Columns(l.sessions)
	// Until the user chooses an agent, seeing all of them matters more than seeing all of one.
	tries := [][2]size{{usual, opened}, {brief, opened}}
	if l.chosen == "" {
		tries = [][2]size{{usual, opened}, {brief, brief}}
	}
	for _, sizes := range tries {
		if lines = l.drawAll(p, height, sizes[0], sizes[1]); lines != nil {
			l.top = 0
			return lines, false
		}
	}
	l.top = min(l.top, l.cursor)
	if len(l.items)-l.top < height {
		l.top = min(l.top, l.topFor(p, len(l.items)-1, height)) // leave no gap at the end
	}
	l.top = max(l.top, l.topFor(p, l.cursor, height))
	i := l.top
	for ; i < len(l.items) && len(lines) < height; i++ {
		lines = append(lines, l.lines(p, i, l.top, l.sizeOf(i, brief, opened))...)
	}
	return lines[:min(len(lines), height)], l.top > 0 || i < len(l.items) || len(lines) > height
}

// drawAll returns nil if the whole list does not fit.
func (l *list) drawAll(p pen, height int, others, selected size) []string {
	if len(l.items) > height {
		return nil
	}
	var blocks [][]string
	for i := range l.items {
		blocks = append(blocks, l.lines(p, i, 0, l.sizeOf(i, others, selected)))
		height -= len(blocks[i])
		if height < 0 {
			return nil
		}
	}
	// Cards get the room first, and then the others' words.
	for _, hasCard := range []bool{true, false} {
		for i, it := range l.items {
			if (it.Agent.Checkin.Report != nil) != hasCard || it.Agent.State.Ended() || l.sizeOf(i, others, selected) == opened {
				continue
			}
			if larger := l.lines(p, i, 0, others+1); len(larger)-len(blocks[i]) <= height {
				blocks[i], height = larger, height-len(larger)+len(blocks[i])
			}
		}
	}
	return slices.Concat(blocks...)
}

func (l *list) sizeOf(i int, others, selected size) size {
	if i == l.cursor {
		return selected
	}
	return others
}

// topFor is the earliest item from which the item last is on screen in full.
func (l *list) topFor(p pen, last, height int) int {
	used := 0
	for i := last; i >= 0; i-- {
		if i < last && used+len(l.lines(p, i, i, l.sizeOf(i, brief, opened))) > height {
			return i + 1
		}
		used += len(l.lines(p, i, -1, l.sizeOf(i, brief, opened)))
	}
	return 0
}

// lines is item i, under its project's heading if it is the first of its
// project or is at the top of the screen.
func (l *list) lines(p pen, i, top int, sz size) []string {
	it, margin := l.items[i], "  "
	if i == l.cursor {
		margin = p.paint(bold, "▌") + " "
	}
	lines, ok := l.drawn[drawing{i, sz}]
	if !ok {
		lines = indent(margin, p.within(p.Width-gutter).block(it.Node, l.columns, sz, i == l.cursor))
		l.drawn[drawing{i, sz}] = lines
	}
	if i != top && i > 0 && l.items[i-1].group == it.group {
		return lines
	}
	title := it.group.Title()
	if l.manyHosts && !it.group.InFleet {
		title = view.Join(it.group.Host, title)
	}
	heading := []string{p.rule(p.line(bold, title))}
	if i != top {
		heading = append([]string{""}, heading...)
	}
	return append(heading, lines...)
}
