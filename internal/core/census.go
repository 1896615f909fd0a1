package core

import "github.com/meanwhile/meanwhile"

// census counts a parent's active children, so that an event costs the same
// however many siblings its agent has.
type census struct{ all, blocking, needing int }

// standing is how an agent counts in its parent's census. The zero one does not.
type standing struct {
	parent        string
	blocks, needs bool
}

// needsInput reports whether a or an agent under it waits for the user.
func (m *Machine) needsInput(a *Agent) bool {
	return a.Shown.State == meanwhile.StateNeedsInput || m.active[a.ID].needing > 0
}

// count brings a's standing up to date, and reports whether that changed it.
func (m *Machine) count(a *Agent) bool {
	var now standing
	if a.active() && a.Parent != "" {
		now = standing{a.Parent, !a.Background, m.needsInput(a)}
	}
	if now == a.counted {
		return false
	}
	m.addToCensus(a.counted, -1)
	m.addToCensus(now, 1)
	a.counted = now
	return true
}

func (m *Machine) addToCensus(s standing, n int) {
	c := m.active[s.parent]
	c.all += n
	if s.blocks {
		c.blocking += n
	}
	if s.needs {
		c.needing += n
	}
	m.active[s.parent] = c
	if c.all == 0 || s.parent == "" {
		delete(m.active, s.parent)
	}
}
