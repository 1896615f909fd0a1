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
// latest card. Unless it is open the card is one line, and an ended agent has none.
func (p pen) block(n view.Node, open bool) []string {
	a := n.Agent
	margin := strings.Repeat("  ", min(n.Depth, p.Width/16))
	width, cardWidth := p.Width, p.Width-len(margin)-4
	wide := p.Width >= wideScreen-gutter
	if wide {
		width = min(p.Width*11/20, maxFacts)
		cardWidth = p.Width - width - 4
	}
	left := p.within(width - len(margin))
	if a.State.Ended() && !open {
		return []string{margin + left.heading(a, left.within(left.Width/2).Standing(a))}
	}
	lines := indent(margin, left.facts(a))

	var card []string
	right := p.within(min(cardWidth, maxCard))
	// The answer comes first, so that a screen too short for both has what the user waits for.
	if c, ok := view.LastAnswered(a); ok && p.Now.Sub(c.SettledAt) < settledFor {
		card = p.quote(right.AnswerLines(c))
	}
	if r := a.Checkin.Report; r != nil && open {
		card = append(card, p.quote(right.Card(a, *r))...)
	} else if r != nil {
		card = append(card, p.quote([]string{right.Gist(*r)})...)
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

// heading is a's mark, name and label, then at the far end note and the elapsed time.
func (p pen) heading(a meanwhile.Agent, note string) string {
	parts := p.Parts(a)
	right := p.paint(dim, parts.Elapsed)
	if note != "" {
		right = note + " " + pad("", timerCells-view.Cells(right)) + right
	}
	room := p.Width - 2 - view.Cells(right) - 2
	nameStyle, labelStyle := bold, unstyled
	if a.State.Ended() {
		nameStyle, labelStyle = dim, dim
	}
	left := p.within(room).line(nameStyle, parts.Name)
	room -= view.Cells(left) + 2
	if room >= 4 && parts.Label != "" {
		left += "  " + p.within(room).line(labelStyle, parts.Label)
	}
	return p.spread(p.mark(a)+" "+left, right)
}

// facts is all that meanwhile knows of a, under its heading.
func (p pen) facts(a meanwhile.Agent) []string {
	parts, q := p.Parts(a), p.within(p.Width-2)
	var step string
	if parts.Step != "" {
		step = q.line(unstyled, parts.Step)
	}

	// The place of the model and tokens depends on nothing that ticks, or lines
	// would come and go as the row changes.
	spent := tokens(a.InputTokens, a.OutputTokens)
	usage := q.line(dim, view.Join(a.Model, spent))
	need := view.Cells(usage) + 2
	if spent != "" {
		need += max(tokenCells-len(spent), 0)
	}
	var note string
	var below []string
	switch {
	case usage == "" || view.Cells(parts.Name)+2+view.Cells(parts.Label)+need+1+timerCells <= q.Width:
		note, below = usage, []string{q.Standing(a), step}
	case step != "" && view.Cells(step)+need <= q.Width:
		below = []string{q.Standing(a), q.spread(step, usage)}
	case q.Width-need >= minRow:
		below = []string{q.spread(q.within(q.Width-need).Standing(a), usage), step}
	default:
		below = []string{q.Standing(a), step, usage}
	}

	switch a.Checkin.State {
	case meanwhile.CheckinAnswered: // the card says so
	case meanwhile.CheckinUnanswered, meanwhile.CheckinSuspended:
		below = append(below, q.line(magenta, parts.Checkin))
	default:
		below = append(below, q.line(dim, parts.Checkin))
	}
	for _, c := range a.Commands {
		if c.State == meanwhile.CommandRequested || p.Now.Sub(c.SettledAt) < settledFor {
			below = append(below, q.command(c)...)
		}
	}
	below = slices.DeleteFunc(below, func(line string) bool { return line == "" })
	return append([]string{p.heading(a, note)}, indent("  ", below)...)
}

// command gives a question that got no answer the room to say why.
func (p pen) command(c meanwhile.Command) []string {
	if view.IsQuestion(c) && c.State == meanwhile.CommandExpired {
		return p.lines(red, p.Command(c), 3)
	}
	return p.lines(dim, p.Command(c), 1)
}

// mark tells states apart by shape, so that it needs no colour.
func (p pen) mark(a meanwhile.Agent) string {
	switch {
	case view.Unheard(a):
		return p.paint(dim, "?")
	case a.State == meanwhile.StateNeedsInput:
		return p.paint(alert, "!")
	case a.State == meanwhile.StateFailed, a.State == meanwhile.StateLost:
		return p.paint(red, "×")
	case a.State.Ended():
		return p.paint(dim, "-")
	case signalled(a):
		return p.paint(magenta, "◆")
	case a.State == meanwhile.StateIdle:
		return p.paint(dim, "○")
	default:
		return "●"
	}
}

func signalled(a meanwhile.Agent) bool { return slices.ContainsFunc(a.Signals, view.Notable) }
