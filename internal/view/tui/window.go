package tui

import (
	"slices"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// pageSize is how many entries one request is for.
	pageSize = 1000
	// maxPages are held, or as many as it takes to cover the screen and its margins.
	maxPages = 8
	// margin is how many lines beyond the screen are fetched before they are needed.
	margin = 100
)

// window is the part of a history that is held, and the screen's place in it.
type window struct {
	// pages join without a gap.
	pages []page
	// earlier and later say that there are entries before and after them.
	earlier, later bool
	// offset is the first line on screen, and room how many fit.
	offset, room int
	// following keeps the screen on the newest entry, and rewinding is to take it to the oldest.
	following, rewinding bool
}

// page is the entries from one Seq to another. They are sorted by time only
// within it, so that none moves past the screen as other pages come and go.
type page struct {
	from, to int64
	entries  []entry
}

type entry struct {
	history.Entry
	height int
}

func heightOf(pages ...page) (lines int) {
	for _, p := range pages {
		for i := range p.entries {
			lines += p.entries[i].height
		}
	}
	return lines
}

func (w *window) scroll(by int) {
	w.offset, w.following, w.rewinding = w.offset+by, by == far, by == -far && w.earlier
	w.settle()
}

// below is how many lines are held after the screen.
func (w *window) below() int { return heightOf(w.pages...) - w.offset - w.room }

func (w *window) settle() {
	end := max(heightOf(w.pages...)-w.room, 0)
	w.offset = min(max(w.offset, 0), end)
	if w.following || w.offset == end && !w.later && !w.rewinding {
		w.offset, w.following = end, true
	}
}

// missing returns the entries that the screen is about to need, if it knows of any.
func (w *window) missing() (history.Range, bool) {
	switch {
	case w.rewinding:
		return history.Range{First: pageSize}, true
	case w.later && (w.following || w.below() <= margin):
		return w.news(), true
	case w.earlier && w.offset <= margin:
		return history.Range{Before: w.pages[0].from, Last: pageSize}, true
	}
	return history.Range{}, false
}

// news returns the entries that may have been recorded since the last that is held.
func (w *window) news() history.Range {
	if len(w.pages) == 0 {
		return history.Range{Last: pageSize}
	}
	last := w.pages[len(w.pages)-1].to
	switch {
	case w.following:
		return history.Range{After: last, Last: pageSize}
	case w.later && w.below() > margin:
		return history.Range{After: last, Before: last + 1} // they can wait, but the answer has the agent too
	}
	return history.Range{After: last, First: pageSize}
}

// add takes the answer to the latest missing or news. more is as in history.Thread.
func (w *window) add(r history.Range, entries []entry, more bool) {
	var p page
	if len(entries) > 0 {
		p = page{entries[0].Seq, entries[len(entries)-1].Seq, entries}
	}
	switch {
	case r.Before > 0 && r.After > 0:
		return
	case r.Before > 0:
		w.pages, w.earlier, w.offset = slices.Insert(w.pages, 0, p), more, w.offset+heightOf(p)
	case r.After == 0 && r.First > 0:
		if !w.rewinding {
			return
		}
		*w = window{pages: []page{p}, later: more, room: w.room}
	case r.Last > 0 && more:
		if len(w.pages) > 0 && !w.following {
			w.later = true // the user has scrolled back since, and these do not join on
			return
		}
		*w = window{pages: []page{p}, earlier: true, following: true, room: w.room}
	default:
		w.later = more
		if n := len(w.pages) - 1; n >= 0 && len(entries) > 0 && len(w.pages[n].entries) < 2*pageSize {
			p = page{w.pages[n].from, p.to, append(w.pages[n].entries, entries...)}
			w.pages = w.pages[:n]
		}
		w.pages = append(w.pages, p)
	}
	slices.SortFunc(p.entries, func(a, b entry) int { return history.Compare(a.Entry, b.Entry) })
	w.pages = slices.DeleteFunc(w.pages, func(p page) bool { return len(p.entries) == 0 })
	w.settle()
	w.trim()
}

// trim lets go of the pages that are farthest from the screen.
func (w *window) trim() {
	for n := len(w.pages); n > maxPages; n-- {
		first := heightOf(w.pages[0])
		above, below := w.offset-first, w.below()-heightOf(w.pages[n-1])
		switch {
		case max(above, below) <= margin:
			return
		case above > below:
			w.pages, w.earlier, w.offset = slices.Delete(w.pages, 0, 1), true, w.offset-first
		default:
			w.pages, w.later = slices.Delete(w.pages, n-1, n), true
		}
	}
}
