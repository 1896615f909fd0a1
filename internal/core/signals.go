package core

import (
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
	About         string                 `json:"about,omitempty"`
	Cause         meanwhile.Cause        `json:"cause,omitempty"`
	Port          int                    `json:"port,omitempty"`
	// Unawaited marks a background command that does not hold its agent up.
	Unawaited bool `json:"unawaited,omitempty"`
	// OutputAt and lastLine follow the call's, but not before nextBeat.
	OutputAt time.Duration `json:"outputAt,omitempty"`
	lastLine string
	nextBeat time.Duration

	With      string  `json:"with,omitempty"`
	WithLabel string  `json:"withLabel,omitempty"`
	File      string  `json:"file,omitempty"`
	CostUSD   float64 `json:"costUsd,omitempty"`
	// WasInactive keeps a call that dozes and wakes to one entry in history.
	WasInactive bool `json:"wasInactive,omitempty"`
}

func (a *Agent) signal(code meanwhile.SignalCode, call string) *signal {
	for i := range a.Signals {
		if a.Signals[i].Code == code && a.Signals[i].Call == call {
			return &a.Signals[i]
		}
	}
	return nil
}

func (m *Machine) settleSignals(a *Agent) {
	signals := m.causes(a)
	for i, s := range signals {
		if old := a.signal(s.Code, s.Call); old != nil {
			signals[i] = *old
			signals[i].Count, signals[i].Calls, signals[i].CostUSD = s.Count, s.Calls, s.CostUSD
			continue
		}
		raised := m.drawSignal(s)
		m.record(a, history.Entry{Kind: history.Signal, Signal: &raised})
	}
	a.Signals = signals
	m.followCalls(a)
}

// causes returns the signals that hold now, as if each were new.
func (m *Machine) causes(a *Agent) []signal {
	signals := m.longCalls(a)
	if a.Checkin.Bare && (a.Outcome == meanwhile.StateDone || a.Shown.State == meanwhile.StateIdle) {
		signals = append(signals, signal{Code: meanwhile.SignalEndedAfterCheckin, Since: m.now()})
	}
	t := &a.Turn
	if !a.live() || t.Over && !a.waitsForBackground() {
		return signals
	}

	long := threshold(a.policy().LongToolMs)
	if a.Shown.State == meanwhile.StateRunning && a.awaitsModel() && m.reached(a, a.Shown.Since+long) {
		signals = append(signals, signal{Code: meanwhile.SignalLongModelWait, Since: a.Shown.Since + long})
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
