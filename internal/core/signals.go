package core

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// signal is one incident. It lasts while its code and call stay the same.
type signal struct {
	Code  meanwhile.SignalCode `json:"code"`
	Since time.Duration        `json:"since"`
	Count int                  `json:"count,omitempty"`
	Calls int                  `json:"calls,omitempty"`

	Call          string                 `json:"call,omitempty"`
	Tool          string                 `json:"tool,omitempty"`
	Process       meanwhile.ProcessState `json:"process,omitempty"`
	InactiveSince time.Duration          `json:"inactiveSince,omitempty"`
	Programs      []string               `json:"programs,omitempty"`

	With      string  `json:"with,omitempty"`
	WithLabel string  `json:"withLabel,omitempty"`
	File      string  `json:"file,omitempty"`
	CostUSD   float64 `json:"costUsd,omitempty"`
	// WasInactive keeps a call that dozes and wakes to one entry in history.
	WasInactive bool `json:"wasInactive,omitempty"`
}

// LongCall is a call whose processes are worth sampling. Those born from
// StartedAt on may be its own; those born after a set SharedAt may as well
// belong to another call.
type LongCall struct {
	Agent, Call         string
	Process             Process
	StartedAt, SharedAt time.Time
}

// LongCalls lists the calls that have raised long-tool under a known pid.
func (m *Machine) LongCalls() []LongCall {
	var calls []LongCall
	for _, a := range m.agents {
		if a.PID != 0 && a.signal(meanwhile.SignalLongTool) != nil {
			c := a.awaited()
			calls = append(calls, LongCall{a.ID, c.ID, a.process(), c.StartedAt, c.SharedAt})
		}
	}
	return calls
}

// Observe takes in what a long call's processes have been doing for the last span.
func (m *Machine) Observe(now Stamp, c LongCall, state meanwhile.ProcessState, span time.Duration, programs []string) {
	m.Tick(now)
	a := m.agents[c.Agent]
	if a == nil {
		return
	}
	s := a.signal(meanwhile.SignalLongTool)
	if s == nil || s.Call != c.Call || s.Process == state && slices.Equal(s.Programs, programs) {
		return
	}
	if s.Process != state {
		s.InactiveSince = m.now() - span
	}
	s.Process, s.Programs = state, programs
	if state == meanwhile.ProcessInactive && !s.WasInactive {
		s.WasInactive = true
		inactive := m.drawSignal(*s)
		m.record(a, history.Entry{Kind: history.Signal, Signal: &inactive})
	}
	m.touch(a)
}

func (a *Agent) signal(code meanwhile.SignalCode) *signal {
	for i := range a.Signals {
		if a.Signals[i].Code == code {
			return &a.Signals[i]
		}
	}
	return nil
}

func (m *Machine) settleSignals(a *Agent) {
	signals := m.causes(a)
	for i, s := range signals {
		if old := a.signal(s.Code); old != nil && old.Call == s.Call {
			signals[i] = *old
			signals[i].Count, signals[i].Calls, signals[i].CostUSD = s.Count, s.Calls, s.CostUSD
			continue
		}
		raised := m.drawSignal(s)
		m.record(a, history.Entry{Kind: history.Signal, Signal: &raised})
	}
	a.Signals = signals
}

// causes returns the signals that hold now, as if each were new.
func (m *Machine) causes(a *Agent) []signal {
	var signals []signal
	if a.Checkin.Bare && (a.Outcome == meanwhile.StateDone || a.Shown.State == meanwhile.StateIdle) {
		signals = append(signals, signal{Code: meanwhile.SignalEndedAfterCheckin, Since: m.now()})
	}
	t := &a.Turn
	if !a.live() || t.Over && !a.waitsForBackground() {
		return signals
	}

	long := threshold(a.policy().LongToolMs)
	if a.Shown.State == meanwhile.StateRunning {
		if c := a.awaited(); c != nil && m.reached(a, c.Since+long) {
			signals = append(signals, signal{
				Code: meanwhile.SignalLongTool, Since: c.Since + long,
				Call: c.ID, Tool: c.Tool, Process: meanwhile.ProcessUnknown,
			})
		}
		if a.awaitsModel() && m.reached(a, a.Shown.Since+long) {
			signals = append(signals, signal{Code: meanwhile.SignalLongModelWait, Since: a.Shown.Since + long})
		}
	}
	signals = append(signals, m.evidence(a)...)
	if calls, rounds, since := t.Streak.repeating(); rounds > 0 {
		signals = append(signals, signal{Code: meanwhile.SignalRepeating, Since: since, Count: rounds, Calls: calls})
	}
	if t.Streak.Failures >= failingCalls {
		signals = append(signals, signal{Code: meanwhile.SignalFailing, Since: m.now(), Count: t.Streak.Failures})
	}
	if a.Checkin.Misses > 0 && m.asks(a) {
		signals = append(signals, signal{Code: meanwhile.SignalUnanswered, Since: m.now(), Count: a.Checkin.Misses})
	}
	return signals
}

// awaitsModel reports whether a request is out. An inferred retry or recovery
// is seen only as its request leaves, so it counts.
func (a *Agent) awaitsModel() bool {
	switch a.Shown.Phase {
	case meanwhile.PhaseWaitingModel:
		return true
	case meanwhile.PhaseRetrying, meanwhile.PhaseRecovering:
		return a.Turn.Inferred
	}
	return false
}
