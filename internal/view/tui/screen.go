package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
)

// View also settles the scroll positions, which depend on what fits.
func (m *model) View() tea.View {
	p := m.pen()
	head := m.header(p)
	foot := m.notices(p)
	var cursor *tea.Cursor
	if m.prompt != nil {
		line, column := m.prompt.draw(p)
		foot, cursor = append(foot, line), tea.NewCursor(column, max(m.height-2, 0))
	}
	if len(foot) > 0 {
		foot = append([]string{p.rule("")}, foot...)
	}

	height := max(m.height-len(head)-len(foot)-1, 0)
	body, place := m.body(p, height)
	lines := append(head, body...)
	lines = append(lines, make([]string, height-len(body))...)
	lines = append(append(lines, foot...), m.footer(p, place))
	lines = lines[len(lines)-m.height:] // on a tiny screen, the prompt matters most
	for i, line := range lines {
		lines[i] = clip(line, m.width)
	}
	return tea.View{Content: strings.Join(lines, "\n"), Cursor: cursor, AltScreen: true}
}

// body returns at most height lines, and where they are in a longer whole.
func (m *model) body(p pen, height int) (lines []string, place string) {
	var partial bool
	switch {
	case m.help:
		lines = strings.Split(helpText, "\n")
		for i, line := range lines {
			if !strings.HasPrefix(line, " ") {
				lines[i] = p.paint(bold, line)
			}
		}
		lines = append([]string{p.rule("")}, lines...)
		m.helpOffset = min(m.helpOffset, max(len(lines)-height, 0))
		lines, partial, place = lines[m.helpOffset:], len(lines) > height, "↑↓ more"
	case m.thread != nil:
		lines, partial = m.thread.draw(p, max(height-1, 0))
		lines, place = append([]string{p.rule("")}, lines...), "↓ newer"
		if m.thread.following {
			place = "↑ older"
		}
	case len(m.list.items) > 0:
		lines, partial = m.list.draw(p, height)
		place = fmt.Sprintf("%d of %d", m.list.cursor+1, len(m.list.items))
	default:
		lines = append([]string{p.rule(""), ""}, indent("  ", p.within(p.Width-2).lines(unstyled, m.emptiness(), 4))...)
	}
	if !partial {
		place = ""
	}
	return lines[:min(len(lines), height)], place
}

func (m *model) emptiness() string {
	switch {
	case m.heardAt.IsZero():
		return "Connecting…"
	case m.list.filter != "":
		return "No agent matches the filter. Esc clears it."
	case len(m.agents) > 0:
		return "No agent is running. Press e for those that have ended."
	}
	return "No agents. Start one with `meanwhile run claude`, or try `meanwhile demo`."
}

// header counts every agent, so that no filter or scroll hides that one needs the user.
func (m *model) header(p pen) []string {
	var signals, idle, stale int
	for i := range m.agents {
		a := &m.agents[i]
		if a.State.Ended() {
			continue
		}
		if view.Unheard(*a) {
			stale++
			continue
		}
		if view.Idle(*a) {
			idle++
		}
		if view.Signalled(*a) {
			signals++
		}
	}
	count := func(st style, n int, one, many string) string {
		switch n {
		case 0:
			return ""
		case 1:
			many = one
		}
		return p.paint(st, fmt.Sprintf(many, n))
	}
	needYou, yourTurn, working := p.CountParts(view.Count(m.agents))
	counts := view.Join(
		p.paint(alert, needYou),
		p.paint(cyan, yourTurn),
		count(magenta, signals, "%d with a signal", "%d with signals"),
		working,
		count(dim, idle, "%d idle", "%d idle"),
		count(dim, stale, "%d stale", "%d stale"),
	)
	title := p.paint(bold, "meanwhile")
	if m.Title != "" {
		title += " " + m.Title
	}
	lines := []string{p.spread(title, counts)}
	if counts != "" && lines[0] == title {
		lines = []string{title, counts}
	}
	if m.lost != nil {
		text := "No data: "
		if !m.heardAt.IsZero() {
			text = "Stale for " + p.Duration(m.now().Sub(m.heardAt)) + ", reconnecting: "
		}
		lines = append(lines, p.lines(red, text+outage(m.lost), 2)...)
	}
	return lines
}

// notices is what stands between the body and the prompt.
func (m *model) notices(p pen) (lines []string) {
	if m.list.filter != "" && m.prompt == nil && m.thread == nil && !m.help {
		lines = append(lines, p.line(unstyled, "Filter: "+m.list.filter+" (esc clears)"))
	}
	if m.prompt != nil && m.prompt.call != nil {
		return p.lines(unstyled, stopcall.Warning(p.View, *m.prompt.call), 5)
	}
	if m.notice.text != "" && m.now().Sub(m.notice.at) < noticeFor {
		lines = append(lines, p.lines(m.notice.style, m.notice.text, 4)...)
	}
	return lines
}

func (m *model) footer(p pen, place string) string {
	var line string
	for _, hint := range m.hints() {
		longer := line + hint[0] + " " + p.paint(dim, hint[1]) + "  "
		if view.Cells(longer)+view.Cells(place) > p.Width {
			break
		}
		line = longer
	}
	return p.spread(strings.TrimRight(line, " "), p.paint(dim, place))
}
