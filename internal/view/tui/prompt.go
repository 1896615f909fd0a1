package tui

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// prompt is a one-line editor at the foot of the screen.
// Bubbles has an editor too, but its clipboard package searches PATH in init,
// which every hook call would pay for.
type prompt struct {
	// kind is ask, steer or stop, or empty for the filter.
	kind meanwhile.CommandKind
	// agent is fixed when the prompt opens: the list may reorder under it.
	agent meanwhile.Agent
	// call makes a stop one of that call only.
	call *wire.CallPreview
	// before and after are the text on either side of the cursor.
	before, after string
}

func (q *prompt) text() string { return q.before + q.after }

func (q *prompt) insert(text string) {
	q.before += strings.ReplaceAll(redact.Plain(strings.ReplaceAll(text, "\r", "\n")), "\n", " ")
}

func (q *prompt) edit(key tea.KeyPressMsg) {
	next, _ := ansi.FirstGraphemeCluster(q.after, ansi.GraphemeWidth)
	switch key.String() {
	case "backspace", "ctrl+h":
		q.before = q.before[:lastCharacter(q.before)]
	case "delete", "ctrl+d":
		q.after = q.after[len(next):]
	case "left", "ctrl+b":
		i := lastCharacter(q.before)
		q.before, q.after = q.before[:i], q.before[i:]+q.after
	case "right", "ctrl+f":
		q.before, q.after = q.before+next, q.after[len(next):]
	case "home", "ctrl+a":
		q.before, q.after = "", q.text()
	case "end", "ctrl+e":
		q.before, q.after = q.text(), ""
	case "ctrl+u":
		q.before = ""
	case "ctrl+k":
		q.after = ""
	case "ctrl+w", "alt+backspace":
		q.before = strings.TrimRightFunc(strings.TrimRight(q.before, " "), func(r rune) bool { return !unicode.IsSpace(r) })
	default:
		q.insert(key.Text)
	}
}

// lastCharacter is where the last grapheme of s begins.
func lastCharacter(s string) int {
	last := 0
	for i := 0; i < len(s); {
		cluster, _ := ansi.FirstGraphemeCluster(s[i:], ansi.GraphemeWidth)
		last, i = i, i+len(cluster)
	}
	return last
}

// draw returns the prompt's line, scrolled to its cursor, and the cursor's column.
func (q *prompt) draw(p pen) (line string, column int) {
	parts := p.Parts(q.agent)
	name := p.within(p.Width/3).line(unstyled, parts.Title)
	lead := "Filter: "
	switch q.kind {
	case meanwhile.CommandAsk:
		lead = "Ask " + name + ": "
	case meanwhile.CommandSteer:
		lead = "Steer " + name + ": "
	case meanwhile.CommandStop:
		const ask = "? (y/n) "
		what := view.Join("Stop "+parts.Title, parts.Detail)
		if q.call != nil {
			what = "Stop this call"
		}
		lead = p.within(p.Width-len(ask)-1).line(unstyled, what) + ask
	}
	before := q.before
	if over := view.Cells(lead) + view.Cells(before) + 1 - p.Width; over > 0 && before != "" {
		for over += view.Cells("…"); over > 0 && before != ""; {
			first, _ := ansi.FirstGraphemeCluster(before, ansi.GraphemeWidth)
			before, over = before[len(first):], over-view.Cells(first)
		}
		before = "…" + before
	}
	return p.paint(bold, lead) + before + q.after, min(view.Cells(lead)+view.Cells(before), p.Width-1)
}
