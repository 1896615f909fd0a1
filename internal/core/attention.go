package core

import (
	"errors"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// attention is whose turn it is in a session. Its times are awake times.
type attention struct {
	// WorkSince is set from a prompt until all that followed from it is over.
	WorkSince *time.Duration `json:"workSince,omitempty"`
	// YourTurnSince is set from then until the user has attended to it.
	YourTurnSince *time.Duration `json:"yourTurnSince,omitempty"`
}

func (a *Agent) waitsForUser() bool { return a.Attention.YourTurnSince != nil }

// current reports whether a is in a snapshot that leaves out what has ended.
func (a *Agent) current() bool { return a.live() || a.waitsForUser() }

func (m *Machine) settleAttention(a *Agent) {
	t, state := &a.Attention, a.Shown.State
	// A failure stays only while a process is known to wait at its prompt.
	over := state == meanwhile.StateIdle || state == meanwhile.StateFailed && a.PID != 0
	switch {
	case a.Parent != "", !a.live() && !over:
		*t = attention{}
	case !over && !a.Turn.Over && t.WorkSince == nil:
		*t = attention{WorkSince: new(m.now())}
	case over && t.WorkSince != nil && !a.worksInBackground(*t.WorkSince):
		m.record(a, history.Entry{Kind: history.YourTurn, State: state, DurationMs: (m.now() - *t.WorkSince).Milliseconds()})
		*t = attention{YourTurnSince: new(m.now())}
	}
}

// worksInBackground reports whether a has started a command since then that may yet end and wake it.
// One that has been seen to rest, as a server does, is not waited for.
func (a *Agent) worksInBackground(since time.Duration) bool {
	return a.live() && slices.ContainsFunc(a.BackgroundCalls, func(c *call) bool {
		s := a.signal(meanwhile.SignalLongTool, c.ID)
		return c.Since >= since && (s == nil || s.Process != meanwhile.ProcessInactive && s.Cause != meanwhile.CauseListening)
	})
}

// Dismiss takes in that the user has attended to a session that waits for them.
func (m *Machine) Dismiss(now Stamp, agent string) error {
	m.Tick(now)
	a := m.agents[agent]
	if a == nil || !a.waitsForUser() {
		return errors.New("that is not a session whose turn is over and that waits for you")
	}
	a.Attention = attention{}
	m.touch(a)
	return nil
}
