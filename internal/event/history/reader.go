package history

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Reader goes through a whole history in pages, and holds few of them at once.
type Reader struct {
	// Thread has the agent, and the first page.
	Thread Thread
	size   int
	fetch  func(Range) (Thread, error)
}

// NewReader fetches the first page, of size entries.
func NewReader(size int, fetch func(Range) (Thread, error)) (Reader, error) {
	first, err := fetch(Range{First: size})
	return Reader{first, size, fetch}, err
}

// Recorded yields pages in the order of recording. An error comes last.
func (r Reader) Recorded() iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		page, err := r.Thread, error(nil)
		for yield(page.History, err) && err == nil && page.More {
			page, err = r.fetch(Range{After: page.History[len(page.History)-1].Seq, First: r.size})
		}
	}
}

// ByTime yields pages in the order of Compare. An error comes last.
//
// The very last entry may be a call that began on the first page, so it reads
// twice: first to find such late entries, and then to put them in their places.
func (r Reader) ByTime() iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		spans, late, err := r.survey()
		if err != nil {
			yield(nil, err)
			return
		}
		for i, s := range spans {
			page := r.Thread
			if i > 0 {
				if page, err = r.fetch(s.Range); err != nil {
					yield(nil, err)
					return
				}
			}
			due, _ := slices.BinarySearchFunc(late, s.until, func(e Entry, t time.Time) int { return e.At.Compare(t) })
			entries := slices.DeleteFunc(slices.Clone(page.History), s.late)
			entries, late = append(entries, late[:due]...), late[due:]
			slices.SortFunc(entries, Compare)
			if !yield(entries, nil) {
				return
			}
		}
	}
}

// span is a page, with the latest times before it and by its end.
type span struct {
	Range
	from, until time.Time
}

func (s span) late(e Entry) bool { return e.At.Before(s.from) }

// survey returns the pages, and in order the entries that are dated within an earlier page than their own.
func (r Reader) survey() (spans []span, late []Entry, err error) {
	var s span
	for page, err := range r.Recorded() {
		if err != nil {
			return nil, nil, err
		}
		for _, e := range page {
			s.Before = e.Seq + 1
			if s.late(e) {
				late = append(late, e)
			} else if e.At.After(s.until) {
				s.until = e.At
			}
		}
		if len(page) > 0 {
			spans = append(spans, s)
			s.After, s.from = s.Before-1, s.until
		}
	}
	slices.SortFunc(late, Compare)
	return spans, late, nil
}

// Compare orders entries by time, and then as they were recorded. The two
// differ: a call is recorded when it ends, and dated by its start.
func Compare(a, b Entry) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Seq, b.Seq)) }
