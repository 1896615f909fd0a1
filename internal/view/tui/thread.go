package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// stampWidth is an entry's time of day and the gap after it.
const stampWidth = len(time.TimeOnly) + 2

// thread is one agent's history on screen.
type thread struct {
	window
	agent meanwhile.Agent
	tally history.Tally
	// One fetch is under way at most. outdated says that a snapshot has come since the last for news.
	fetching, outdated bool
	err                error
	// width is what the entries' heights were measured for.
	width int
}

type fetched struct {
	into   *thread
	asked  history.Range
	thread history.Thread
	err    error
}

// fetch asks for what the open thread lacks, if there is one.
func (m *model) fetch() tea.Cmd {
	t := m.thread
	if t == nil || t.fetching {
		return nil
	}
	r, missing := t.missing()
	switch {
	case missing:
	case t.outdated:
		r, t.outdated = t.news(), false
	default:
		return nil
	}
	t.fetching = true
	id := t.agent.ID
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		thread, err := m.Source.ThreadPart(ctx, wire.Exactly(id), r)
		return fetched{t, r, thread, err}
	}
}

func (m *model) extend(f fetched) tea.Cmd {
	t, p := f.into, m.pen()
	t.fetching, t.err = false, f.err
	if f.err != nil {
		t.outdated = true
		return nil // the next snapshot or scroll tries again
	}
	t.agent, t.tally = f.thread.Agent, f.thread.Tally
	t.measure(p)
	entries := make([]entry, len(f.thread.History))
	for i, e := range f.thread.History {
		entries[i] = entry{e, len(t.entryLines(p, e, t.agent))}
	}
	t.add(f.asked, entries, f.thread.More)
	return m.fetch()
}

// measure brings the heights up to date with p's width.
func (t *thread) measure(p pen) {
	if t.width == p.Width {
		return
	}
	t.width = p.Width
	for _, page := range t.pages {
		for i, e := range page.entries {
			page.entries[i].height = len(t.entryLines(p, e.Entry, t.agent))
		}
	}
}

// draw returns at most height lines: the agent now, and then its history.
func (t *thread) draw(p pen, height int) (lines []string, partial bool) {
	lines = t.head(p)
	lines = append(lines[:min(len(lines), height/2)], p.rule(""))
	if t.err != nil {
		lines = append(lines, p.line(red, "Cannot read the history: "+outage(t.err)))
	}
	t.room = max(height-len(lines), 0)
	t.measure(p)
	t.settle()

	run, at := t.agent, 0
	for _, page := range t.pages {
		for i := range page.entries {
			e := &page.entries[i]
			if e.Kind == history.Start {
				run.StartedAt = e.At // a card says how far into its own run it came
			}
			if at+e.height > t.offset && len(lines) < height {
				lines = append(lines, t.entryLines(p, e.Entry, run)[max(t.offset-at, 0):]...)
			}
			at += e.height
		}
	}
	return lines[:min(len(lines), height)], at > t.room || t.earlier || t.later
}

func (t *thread) head(p pen) []string {
	a := t.agent
	lines := p.facts(a, true)
	p = p.within(p.Width - 2)
	var below []string
	for _, s := range a.Signals {
		if s.Code == meanwhile.SignalLongTool && !view.Unheard(a) { // the row leaves out its programs
			below = append(below, p.SignalOf(a, s))
		}
	}
	if spent := p.TimeByPhase(t.tally); len(spent) > 0 {
		below = append(below, p.lines(unstyled, "Time by phase: "+view.Join(spent...), 2)...)
	}
	below = append(below, p.line(dim, view.Join(a.ID, a.Harness, a.Host, a.Project)))
	below = append(below, p.quote(p.less(2).Said(a, 2))...)
	return append(lines, indent("  ", below)...)
}

// entryLines has the same number of lines for an entry whenever it is called
// with one width.
func (t *thread) entryLines(p pen, e history.Entry, run meanwhile.Agent) []string {
	if t.earlier && e.At.Before(run.StartedAt) {
		run.StartedAt = time.Time{} // it is of an earlier run, whose start is not held
	}
	var lines []string
	switch room := p.Width - stampWidth; {
	case e.Kind == history.Report, e.Command != nil && e.Command.Answer != "":
		lines = p.quote(p.within(min(room-2, maxCard)).Entry(run, e))
	case e.Kind == history.State && e.State == meanwhile.StateRunning:
		for _, line := range p.within(room).Entry(run, e) {
			lines = append(lines, p.paint(dim, line)) // routine, and most of a thread
		}
	default:
		lines = p.within(room).Entry(run, e)
	}
	at, layout := e.At.In(p.Now.Location()), time.TimeOnly
	if p.Now.Sub(at) >= 24*time.Hour {
		layout = "Jan _2"
	}
	margin := p.paint(dim, pad(at.Format(layout), stampWidth))
	for i := range lines {
		lines[i], margin = margin+lines[i], strings.Repeat(" ", stampWidth)
	}
	return lines
}
