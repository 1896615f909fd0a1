package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

const (
	// wideScreen is the width from which cards go beside meanwhile's facts.
	wideScreen = 120
	// maxFacts is the width of the facts' column, however wide the screen.
	maxFacts = 90
	// maxCard keeps a card's lines short enough to read.
	maxCard = 110
	// minRow is the width below which a row would lose too much to share its line.
	minRow = 44
	// The usual most that an elapsed time and token counts take.
	timerCells, tokenCells = len("1h04m"), len("999k in, 999k out")
	// settledFor is how long the list shows a command that no longer waits.
	settledFor = 2 * time.Minute
)

// block is an agent in the list: meanwhile's facts, and behind a bar any new answer and its
// latest card and words. Unless it is open the card is one line, and an ended agent has none.
func (p pen) block(n view.Node, columns *view.Columns, sz size, selected bool) []string {
	a, margin, open := *n.Agent, p.margin(n), sz == opened
	ended := a.State.Ended() && !view.YourTurn(a)
	if sz < usual && !ended {
		return p.briefBlock(n, columns, sz)
	}
	inColumns := columns != nil && view.InInbox(a)
	width, cardWidth := p.Width, p.Width-len(margin)-4
	wide := p.Width >= wideScreen-gutter && !inColumns
	if wide {
		width = min(p.Width*11/20, maxFacts)
		cardWidth = p.Width - width - 4
	}
	left := p.within(width - len(margin))
	if ended && !open {
		note := view.Join(left.within(left.Width/2).Standing(a), p.paint(dim, p.Parts(a).Cost))
		return []string{margin + left.heading(a, note)}
	}
	var lines []string
	if inColumns {
		lines = left.sessionFacts(a, *columns, selected)
		if view.Waits(a) && !selected {
			a.Checkin.Report = nil // its line says what it wants
		}
		if view.YourTurn(a) || !selected {
			a.Said = nil
		}
	} else {
		lines = left.facts(a, selected)
	}
	lines = indent(margin, lines)

	right := p.within(min(cardWidth, maxCard))
	// The answer comes first, so that a screen too short for both has what the user waits for.
	card := right.newAnswer(a)
	if r := a.Checkin.Report; r != nil && open {
		card = append(card, p.quote(right.Card(a, *r))...)
	} else if r != nil {
		card = append(card, p.quote([]string{right.Gist(*r)})...)
	}
	if open {
		card = append(card, p.quote(right.Said(a, 2))...)
	} else if a.Checkin.Report == nil {
		card = append(card, p.quote(right.Said(a, 1))...)
	}
	if !wide {
		return append(lines, indent(margin+"  ", card)...)
	}
	for i, line := range card {
		if i == len(lines) {
			lines = append(lines, "")
		}
		if i == 0 && len(card) > 1 {
			line = strings.Replace(line, "│", "╷", 1) // a gap to the card above
		}
		lines[i] = pad(lines[i], width+2) + line
	}
	return lines
}

// newAnswer quotes the answer that a gave a moment ago, if it gave one.
func (p pen) newAnswer(a meanwhile.Agent) []string {
	if c, ok := view.LastAnswered(a); ok && p.Now.Sub(c.SettledAt) < settledFor {
		return p.quote(p.AnswerLines(c))
	}
	return nil
}

func (p pen) margin(n view.Node) string { return strings.Repeat("  ", min(n.Depth, p.Width/16)) }

// heading is a's mark, title and detail, then at the far end note and the elapsed time.
func (p pen) heading(a meanwhile.Agent, note string) string {
	parts := p.Parts(a)
	right := p.paint(dim, parts.Elapsed)
	if note != "" {
		right = note + " " + pad("", timerCells-view.Cells(right)) + right
	}
	room := p.Width - 2 - view.Cells(right) - 2
	nameStyle := bold
	if a.State.Ended() && !view.YourTurn(a) {
		nameStyle = dim
	}
	left := p.within(room).line(nameStyle, parts.Title)
	room -= view.Cells(left) + 2
	if detail := detailOf(parts); room >= 4 && detail != "" {
		left += "  " + p.within(room).line(dim, detail)
	}
	return p.spread(p.mark(a)+" "+left, right)
}

func detailOf(parts view.Parts) string { return view.Join(parts.Detail, parts.Branch, parts.Place) }

// facts is all that meanwhile knows of a, under its heading. Unless it is selected,
// a cost stands for the model and the tokens.
func (p pen) facts(a meanwhile.Agent, selected bool) []string {
	parts, q := p.Parts(a), p.within(p.Width-2)
	var step string
	if text := view.Join(parts.Step, parts.Changes); text != "" {
		step = q.line(unstyled, text)
	}

	// The place of the model and tokens depends on nothing that ticks, or lines
	// would come and go as the row changes.
	usage, session := view.Join(a.Model, parts.Tokens, parts.Cost), parts.Session
	if !selected && a.CostUSD > 0 {
		usage, session, parts.Tokens = parts.Cost, parts.SessionBrief, ""
	}
	usage = q.line(dim, usage)
	need := view.Cells(usage) + 2
	if parts.Tokens != "" {
		need += max(tokenCells-len(parts.Tokens), 0)
	}
	var note string
	below := q.Standings(a)
	switch {
	case usage == "" || view.Cells(parts.Title)+2+view.Cells(detailOf(parts))+need+1+timerCells <= q.Width:
		note, below = usage, append(below, step)
	case step != "" && view.Cells(step)+need <= q.Width:
		below = append(below, q.spread(step, usage))
	case q.Width-need >= minRow:
		below = append(q.within(q.Width-need).Standings(a), step)
		below[0] = q.spread(below[0], usage)
	default:
		below = append(below, step, usage)
	}
	below = append(below, q.notes(a, parts, session)...)
	below = slices.DeleteFunc(below, func(line string) bool { return line == "" })
	return append([]string{p.heading(a, note)}, indent("  ", below)...)
}

// notes is the facts that have lines of their own, some of them empty.
func (p pen) notes(a meanwhile.Agent, parts view.Parts, session string) (lines []string) {
	for _, text := range append(parts.Excerpts, parts.Background) {
		lines = append(lines, p.line(unstyled, text))
	}
	lines = append(lines, p.lines(dim, session, 2)...)

	switch a.Checkin.State {
	case meanwhile.CheckinAnswered: // the card says so
	case meanwhile.CheckinUnanswered, meanwhile.CheckinSuspended:
		lines = append(lines, p.line(magenta, parts.Checkin))
	default:
		lines = append(lines, p.line(dim, parts.Checkin))
	}
	return append(lines, p.commands(a)...)
}

// commands is those that wait, or were settled a moment ago.
func (p pen) commands(a meanwhile.Agent) (lines []string) {
	for _, c := range a.Commands {
		if c.State == meanwhile.CommandRequested || p.Now.Sub(c.SettledAt) < settledFor {
			lines = append(lines, p.command(c)...)
		}
	}
	return lines
}

// command gives a question that got no answer the room to say why.
func (p pen) command(c meanwhile.Command) []string {
	if view.IsQuestion(c) && c.State == meanwhile.CommandExpired {
		return p.lines(red, p.Command(c), 3)
	}
	return p.lines(dim, p.Command(c), 1)
}

func (p pen) mark(a meanwhile.Agent) string {
	mark := view.Mark(a)
	switch {
	case view.Unheard(a), mark == "-", mark == "○":
		return p.paint(dim, mark)
	case mark == "!":
		return p.paint(alert, mark)
	case mark == "×":
		return p.paint(red, mark)
	case mark == "✓":
		return p.paint(cyan, mark)
	case mark == "◆":
		return p.paint(magenta, mark)
	}
	return mark
}
