package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

// stampWidth is an entry's time of day and the gap after it.
const stampWidth = len(time.TimeOnly) + 2

// thread is one agent's history on screen.
type thread struct {
	agent   meanwhile.Agent
	tally   history.Tally
	entries []entry
	// seq is the last entry that has been fetched.
	seq int64
	// One fetch is under way at most; outdated says that another must follow it.
	fetching, outdated bool
	err                error

	// width is what the entries' heights were measured for.
	width int
	// offset is the first line on screen, unless the view follows the newest.
	offset    int
	following bool
}

type entry struct {
	history.Entry
	// height is in lines, or negative until it is measured.
	height int
}

func (t *thread) add(fetched history.Thread) {
	t.agent, t.tally = fetched.Agent, fetched.Tally
	for _, e := range fetched.History {
		t.entries, t.seq = append(t.entries, entry{e, -1}), max(t.seq, e.Seq)
	}
	// A call is recorded when it ends, and dated by its start.
	slices.SortStableFunc(t.entries, func(a, b entry) int { return a.At.Compare(b.At) })
}

func (t *thread) scroll(by int) { t.offset, t.following = max(t.offset+by, 0), false }

// draw returns at most height lines: the agent now, and then its history.
func (t *thread) draw(p pen, height int) (lines []string, partial bool) {
	lines = t.head(p)
	lines = append(lines[:min(len(lines), height/2)], p.rule(""))
	if t.err != nil {
		lines = append(lines, p.line(red, "Cannot read the history: "+outage(t.err)))
	}
	room := max(height-len(lines), 0)

	total := 0
	for i := range t.entries {
		if e := &t.entries[i]; e.height < 0 || t.width != p.Width {
			e.height = len(t.entryLines(p, e.Entry, t.agent))
		}
		total += t.entries[i].height
	}
	t.width = p.Width
	if end := max(total-room, 0); t.following || t.offset >= end {
		t.offset, t.following = end, true
	}

	run, at := t.agent, 0
	for _, e := range t.entries {
		if e.Kind == history.Start {
			run.StartedAt = e.At // a card says how far into its own run it came
		}
		if at+e.height > t.offset && len(lines) < height {
			lines = append(lines, t.entryLines(p, e.Entry, run)[max(t.offset-at, 0):]...)
		}
		at += e.height
	}
	return lines[:min(len(lines), height)], total > room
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
