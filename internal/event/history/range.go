package history

import "slices"

// Range selects a part of an agent's history. The zero Range is all of it.
type Range struct {
	// After and Before, where set, are the Seqs between which it lies.
	After, Before int64
	// Kind, if set, leaves out entries of other kinds.
	Kind Kind
	// First or Last, if set, keeps only that many from its start or its end.
	First, Last int
}

// Select returns the part of t that r selects.
func (r Range) Select(t Thread) Thread {
	t.History = slices.DeleteFunc(slices.Clone(t.History), func(e Entry) bool {
		return e.Seq <= r.After || r.Before > 0 && e.Seq >= r.Before || r.Kind != "" && e.Kind != r.Kind
	})
	switch n := len(t.History); {
	case 0 < r.First && r.First < n:
		t.History, t.More = slices.Clone(t.History[:r.First]), true
	case 0 < r.Last && r.Last < n:
		t.History, t.More = slices.Clone(t.History[n-r.Last:]), true
	}
	return t
}
