package history

import (
	"cmp"
	"iter"
	"slices"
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

// ByTime yields pages in the order of Compare, each good until the next. An error comes last.
//
// It holds back the latest window of entries. One that was recorded after more
// later-dated entries than that, as a very long call may be, comes late.
func (r Reader) ByTime(window int) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		var held []Entry
		for page, err := range r.Recorded() {
			if err != nil {
				yield(nil, err)
				return
			}
			held = append(held, page...)
			slices.SortFunc(held, Compare)
			due := max(0, len(held)-window)
			if !yield(held[:due], nil) {
				return
			}
			held = slices.Delete(held, 0, due)
		}
		yield(held, nil)
	}
}

// Compare orders entries by time, and then as they were recorded. The two
// differ: a call is recorded when it ends, and dated by its start.
func Compare(a, b Entry) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Seq, b.Seq)) }
