package core

import (
	"maps"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Tally returns the totals of an agent that is in memory, up to now.
func (m *Machine) Tally(agent string) (history.Tally, bool) {
	a := m.agents[agent]
	if a == nil {
		return history.Tally{}, false
	}
	now := *a
	now.Tally.PhaseMs = maps.Clone(a.Tally.PhaseMs)
	m.tally(&now)
	return now.Tally, true
}

// tally brings a's totals up to now. It must come before a change of phase or
// of the quiet clock.
func (m *Machine) tally(a *Agent) {
	t := &a.Tally
	spent := (m.now() - a.TalliedAt).Truncate(time.Millisecond)
	a.TalliedAt += spent
	key := string(a.Shown.Phase)
	if a.Shown.State == meanwhile.StateNeedsInput {
		key = string(a.Shown.State)
	}
	if a.active() && spent > 0 {
		if t.PhaseMs == nil {
			t.PhaseMs = map[string]int64{}
		}
		t.PhaseMs[key] += spent.Milliseconds()
	}
	if c := &a.Checkin; a.inScope() {
		t.LongestQuietMs = max(t.LongestQuietMs, (c.quiet(m.now()) - c.Explained).Milliseconds())
	}
}
