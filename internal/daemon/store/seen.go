package store

import (
	"hash/maphash"

	"github.com/meanwhile/meanwhile/internal/core/engine"
)

const (
	// filterBits gives 1 needless query in 20 after a million events.
	filterBits = 8 << 20
	// maxKnownAgents bounds filter.predates, which is emptied when it is full.
	maxKnownAgents = 50_000
)

// filter spares the database the question whether an event is a repeat, since
// nearly none is. It is a Bloom filter of the keys that this process committed.
type filter struct {
	seed maphash.Seed
	bits []uint64
	// predates says of an agent whether it may have keys that the filter lacks.
	predates map[string]bool
}

func newFilter() filter {
	return filter{maphash.MakeSeed(), make([]uint64, filterBits/64), map[string]bool{}}
}

// place returns two bits of one word, so that a key costs one cache miss.
func (f *filter) place(key engine.EventKey) (word *uint64, bits uint64) {
	h := maphash.Comparable(f.seed, key)
	return &f.bits[h%uint64(len(f.bits))], 1<<(h>>58) | 1<<(h>>52&63)
}

func (f *filter) add(key engine.EventKey) {
	word, bits := f.place(key)
	*word |= bits
}

// Seen implements engine.Journal.
func (s *Store) Seen(key engine.EventKey) (seen bool, err error) {
	f := &s.filter
	predates, known := f.predates[key.Agent]
	if !known {
		if err := s.anySeen.QueryRow(key.Agent).Scan(&predates); err != nil {
			return s.backlog.seen(key), err
		}
		if len(f.predates) >= maxKnownAgents {
			clear(f.predates)
		}
		f.predates[key.Agent] = predates
	}
	if word, bits := f.place(key); !predates && *word&bits != bits {
		return false, nil
	}
	// In this order, since a fold moves keys from the one to the other.
	if s.backlog.seen(key) {
		return true, nil
	}
	err = s.isSeen.QueryRow(key.Agent, key.EventID).Scan(&seen)
	return seen, err
}
