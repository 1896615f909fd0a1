package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/meanwhile/meanwhile/internal/view"
)

// style is the parameter of an SGR sequence. As in package view, these are the
// terminal's own colours, less those that vanish on a light or a dark background.
type style string

const (
	unstyled style = ""
	bold     style = "1"
	dim      style = "2"
	red      style = "31"
	magenta  style = "35"
	cyan     style = "36"
	alert    style = "1;7"
)

// pen writes text of one width.
type pen struct{ view.View }

// within returns a pen of another width. It is never zero, which is unlimited.
func (p pen) within(width int) pen {
	p.Width = max(width, 1)
	return p
}

// less leaves room for a margin, of half the line at most. An unlimited pen stays so.
func (p pen) less(margin int) pen {
	if p.Width <= 0 {
		return p
	}
	return p.within(max(p.Width-margin, p.Width/2))
}

func (p pen) paint(st style, s string) string {
	if !p.Color || st == unstyled || s == "" {
		return s
	}
	return "\x1b[" + string(st) + "m" + s + "\x1b[0m"
}

// line makes untrusted text one safe line.
func (p pen) line(st style, text string) string { return p.paint(st, p.Fit(text, 1)[0]) }

// lines makes untrusted text safe and wraps it.
func (p pen) lines(st style, text string, limit int) []string {
	lines := p.Fit(text, limit)
	for i, line := range lines {
		lines[i] = p.paint(st, line)
	}
	return lines
}

// spread puts right at the far end of the line that begins with left.
func (p pen) spread(left, right string) string {
	if right == "" || view.Cells(left)+1+view.Cells(right) > p.Width {
		return left
	}
	return pad(left, p.Width-view.Cells(right)) + right
}

// rule is a line across the screen, after a title if there is one.
func (p pen) rule(title string) string {
	if title != "" {
		title += " "
	}
	return title + p.paint(dim, strings.Repeat("─", max(p.Width-view.Cells(title), 0)))
}

// quote marks lines as an agent's own words.
func (p pen) quote(lines []string) []string { return indent(p.paint(cyan, "│")+" ", lines) }

func indent(margin string, lines []string) []string {
	for i := range lines {
		lines[i] = margin + lines[i]
	}
	return lines
}

// clip shortens a painted line to width.
func clip(line string, width int) string {
	for room := width; view.Cells(line) > width; room-- {
		line = ansi.Truncate(line, room, "")
	}
	return line
}

func pad(s string, width int) string { return s + strings.Repeat(" ", max(width-view.Cells(s), 0)) }
