package core

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// begin gives a new or ended agent a fresh run.
func (m *Machine) begin(a *Agent, e *event.Event) {
	m.header.Started++
	a.Order, a.StartedAt = m.header.Started, m.timeOf(e)
	a.Turn = turn{phase: phase{Phase: meanwhile.PhaseWorking}}
	a.Changes.newTurn()
	a.said = nil
	a.Checkin = cycle{Stage: meanwhile.CheckinNotDue, AskedCount: a.Checkin.AskedCount, AnsweredCount: a.Checkin.AnsweredCount}
	m.record(a, history.Entry{Kind: history.Start, At: a.StartedAt})
}

func (m *Machine) start(a *Agent, e *event.Event) {
	announced := a.Announced
	a.Announced = true
	a.Tracking.Wanted, a.Tracking.Closed = !a.Tracking.Open && e.Then != meanwhile.KindIdle, false
	switch {
	case !a.live():
		m.begin(a, e)
		m.reopen(a)
		a.Tracking.File.Told = false
	case a.Turn.Over, announced && a.Parent == "":
		m.closeCalls(a)
		m.closeCycle(a, "new-turn")
		a.Turn = turn{tools: tools{Ended: a.Turn.Ended}}
		a.Changes.newTurn()
		a.said = nil
		a.Checkin.From = a.Checkin.quiet(m.now())
		a.Checkin.Explained, a.Checkin.Bare = a.Checkin.From, false
	case a.Turn.Leaving != nil:
		a.Turn.Leaving = nil // it has been woken, within its run
		a.Checkin.Resumed, a.Checkin.Bare = false, false
	case announced || a.Turn.Begun:
		// A repeat, or a start that its own first events overtook.
		return
	}
	a.Turn.enter(phase{Phase: meanwhile.PhaseStarting})
	m.expectRequest(a, e)
	if e.Then == meanwhile.KindIdle {
		m.idle(a)
		a.Attention = attention{}
	}
	if e.Adopts {
		m.adopt(a)
	}
}

func (m *Machine) reopen(a *Agent) {
	a.Outcome, a.Presumed, a.Undo, a.EndedAt, a.Error = "", false, nil, time.Time{}, nil
	m.ended = slices.DeleteFunc(m.ended, func(other *Agent) bool { return other == a })
	m.revisions.ended++
	m.link(a)
}

func (m *Machine) idle(a *Agent) {
	m.closeCalls(a)
	m.closeCycle(a, "idle")
	a.Turn.enter(phase{Phase: meanwhile.PhaseWorking})
	a.Turn.Over, a.Turn.Leaving, a.Turn.PresumedOverAt = true, nil, time.Time{}
}

// Forget drops those of the given agents that have ended.
func (m *Machine) Forget(ids []string) {
	forgotten := func(a *Agent) bool { return !a.live() && slices.Contains(ids, a.ID) }
	for _, a := range m.ended {
		if forgotten(a) {
			m.evict(a)
		}
	}
	m.ended, m.dirty = slices.DeleteFunc(m.ended, forgotten), slices.DeleteFunc(m.dirty, forgotten)
}
