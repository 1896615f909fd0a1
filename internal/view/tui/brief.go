package tui

import (
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

// size is how much of an agent the list shows.
type size int

const (
	// brief is one line, and more only for evidence. reasoned adds Why and Found.
	brief size = iota
	reasoned
	// usual is all the facts and a line of the card, and opened the whole card.
	usual
	opened
)

// maxTask is the width of the tasks' column in brief lines.
const maxTask = 40

// briefBlock is an agent in a list that is short of room.
func (p pen) briefBlock(n view.Node, columns *view.Columns, sz size) []string {
	a, margin := *n.Agent, p.margin(n)
	p = p.within(p.Width - len(margin))
	q := p.within(p.Width - 2)
	notable := view.Signalled(a) || view.Unseen(a)
	var lines []string
	switch task := min(p.Width*2/5, maxTask); {
	case columns != nil && view.InInbox(a):
		lines = p.sessionLines(a, *columns, false)
	case notable || view.Waits(a) || q.Width-task < minRow/2:
		lines = []string{p.heading(a, p.paint(dim, p.Parts(a).Cost)), "  " + q.Standing(a)}
	default:
		lines = []string{p.mark(a) + " " + pad(p.within(task-2).line(bold, p.Title(a)), task) + q.within(q.Width-task).Standing(a)}
	}
	below := q.commands(a)
	right := q.within(min(q.Width-2, maxCard))
	below = append(below, right.newAnswer(a)...)
	if r := a.Checkin.Report; r != nil && (notable || sz == reasoned) {
		card := []string{right.Gist(*r)}
		if sz == reasoned {
			card = append(card, right.Reasons(*r)...)
		}
		below = append(below, p.quote(card)...)
	}
	return indent(margin, append(lines, indent("  ", below)...))
}

func (p pen) sessionLines(a meanwhile.Agent, columns view.Columns, whole bool) []string {
	lines := p.within(p.Width-2).SessionLines(a, columns, whole)
	return append([]string{p.mark(a) + " " + lines[0]}, indent("  ", lines[1:])...)
}

// sessionFacts is facts for one of several sessions. Only the selected one has its totals.
func (p pen) sessionFacts(a meanwhile.Agent, columns view.Columns, selected bool) []string {
	parts, q := p.Parts(a), p.within(p.Width-2)
	below := []string{q.line(unstyled, parts.Step)}
	if selected {
		below = append(below, q.line(dim, view.Join(parts.Changes, a.Model, parts.Tokens, parts.Cost)))
	} else {
		parts.Session, parts.Background = "", ""
	}
	below = append(below, q.notes(a, parts, parts.Session)...)
	below = slices.DeleteFunc(below, func(line string) bool { return line == "" })
	return append(p.sessionLines(a, columns, selected), indent("  ", below)...)
}
