package core

import (
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

const (
	// maxFiles bounds the files that are told apart for an agent or a session. The count stops there.
	maxFiles    = 1000
	recentFiles = 5
)

// changes is what edit tools have changed. Files are known by their event.File.Key.
type changes struct {
	// Files is sorted, and ChangedAt has the Header.Started of each one's latest change, or zero if that was
	// in an earlier turn. They are encoded with every commit, which for a map would take most of its time.
	Files     []string `json:"files,omitempty"`
	ChangedAt []int64  `json:"changedAt,omitempty"`
	Added     int      `json:"added,omitempty"`
	Removed   int      `json:"removed,omitempty"`
	Recent    []string `json:"recent,omitempty"`
	// InTurn counts the files of the current run or turn, and Shared lists those that another agent has changed too.
	InTurn int    `json:"inTurn,omitempty"`
	Shared shared `json:"shared,omitzero"`
}

// shared names the first other agent and the first file, and counts the rest.
type shared struct {
	With  string   `json:"with,omitempty"`
	Label string   `json:"label,omitempty"`
	Path  string   `json:"path,omitempty"`
	Keys  []string `json:"keys,omitempty"`
}

func (c *changes) add(e *event.Event, started int64) {
	c.Added += e.Added
	c.Removed += e.Removed
	for _, f := range e.Changed {
		i, known := slices.BinarySearch(c.Files, f.Key)
		if !known {
			if len(c.Files) >= maxFiles {
				continue
			}
			c.Files, c.ChangedAt = slices.Insert(c.Files, i, f.Key), slices.Insert(c.ChangedAt, i, 0)
		}
		if c.ChangedAt[i] == 0 {
			c.InTurn++
		}
		c.ChangedAt[i] = started
	}
}

func (c *changes) newTurn() {
	clear(c.ChangedAt)
	c.InTurn, c.Shared = 0, shared{}
}

// change takes in what a call of a's has changed.
func (m *Machine) change(a *Agent, e *event.Event) {
	if len(e.Changed)+e.Added+e.Removed == 0 {
		return
	}
	a.Changes.add(e, m.header.Started)
	for _, f := range e.Changed {
		if c := &a.Changes; f.Path != "" {
			older := slices.DeleteFunc(slices.Clone(c.Recent), func(path string) bool { return path == f.Path })
			c.Recent = append([]string{f.Path}, older[:min(len(older), recentFiles-1)]...)
		}
	}
	if root := m.rootOf(a); root != nil {
		root.Session.Changes.add(e, m.header.Started)
		m.touch(root)
	}
	var others []*Agent
	for _, f := range e.Changed {
		editors := m.editors[f.Key]
		others = append(others, editors...)
		if _, kept := slices.BinarySearch(a.Changes.Files, f.Key); kept && a.indexed && !slices.Contains(editors, a) {
			m.editors[f.Key] = append(editors, a)
		}
	}
	others = slices.DeleteFunc(others, func(o *Agent) bool { return o == a || !o.active() })
	slices.SortFunc(others, byStart)
	for _, other := range slices.Compact(others) {
		for _, f := range e.Changed {
			if m.overlap(a, other, f.Key) {
				a.Changes.Shared.add(other, f)
				other.Changes.Shared.add(a, f)
				m.touch(other)
			}
		}
	}
}

// indexFiles has a among the editors of its files for as long as it is live.
func (m *Machine) indexFiles(a *Agent) {
	if a.indexed == a.live() {
		return
	}
	a.indexed = a.live()
	for _, key := range a.Changes.Files {
		m.editors[key] = slices.DeleteFunc(m.editors[key], func(o *Agent) bool { return o == a })
		if a.indexed {
			m.editors[key] = append(m.editors[key], a)
		} else if len(m.editors[key]) == 0 {
			delete(m.editors, key)
		}
	}
}

// overlap reports whether other has changed a file in its current turn. What an
// agent changed before it delegated is handed on, and not shared.
func (m *Machine) overlap(a, other *Agent, key string) bool {
	i, known := slices.BinarySearch(other.Changes.Files, key)
	if !known {
		return false
	}
	started := other.Changes.ChangedAt[i]
	return started != 0 && (started >= a.Order || !m.descends(a, other.ID))
}

func (s *shared) add(other *Agent, f event.File) {
	if s.With == "" {
		s.With, s.Label, s.Path = other.ID, other.labelOrName(), f.Path
	}
	if !slices.Contains(s.Keys, f.Key) && len(s.Keys) < maxFiles {
		s.Keys = append(s.Keys, f.Key)
	}
}

func (c *changes) draw() *meanwhile.Changes {
	if len(c.Files)+c.Added+c.Removed == 0 {
		return nil
	}
	return &meanwhile.Changes{Files: len(c.Files), Added: c.Added, Removed: c.Removed, Recent: c.Recent}
}
