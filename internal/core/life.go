package core

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Process identifies a process beyond the reuse of its number.
type Process struct {
	PID   int
	Start int64
	Space string
}

func (a *Agent) process() Process { return Process{a.PID, a.PIDStart, a.PIDSpace} }

// hasPID reports whether a runs under this pid. What release 0.1.0 stored has no space.
func (a *Agent) hasPID(pid int, space string) bool {
	return a.PID == pid && (a.PIDSpace == space || a.PIDSpace == "" || space == "")
}

// runsUnder reports whether a runs in the process that e names, as far as both are known.
func (a *Agent) runsUnder(e *event.Event) bool {
	return e.PID == 0 || a.PID == 0 || a.hasPID(e.PID, e.PIDSpace)
}

// Processes lists the processes that live agents run in, or that wait after a failure.
func (m *Machine) Processes() []Process {
	var processes []Process
	seen := map[Process]bool{}
	for _, a := range m.agents {
		if !a.current() {
			continue
		}
		if p := m.processOf(a); p.PID != 0 && !seen[p] {
			seen[p] = true
			processes = append(processes, p)
		}
	}
	return processes
}

// processOf looks to the ancestors of an agent whose events all overtook the
// start that named their process.
func (m *Machine) processOf(a *Agent) Process {
	for a.PID == 0 && m.agents[a.Parent] != nil {
		a = m.agents[a.Parent]
	}
	return a.process()
}

// Lose ends the agents of a process that has gone.
func (m *Machine) Lose(now Stamp, p Process) {
	m.Tick(now)
	for _, a := range m.sorted(func(a *Agent) bool { return m.processOf(a) == p }) {
		if a.live() {
			outcome := meanwhile.StateLost
			// A harness that is going down may still report a child's call, which revives it.
			if parent := m.agents[a.Parent]; parent != nil && parent.Outcome == meanwhile.StateCancelled && !a.Background && m.processOf(parent) == p {
				outcome = meanwhile.StateCancelled
			}
			m.end(a, ending{outcome: outcome, presumed: true, at: m.wall})
		} else if a.waitsForUser() {
			a.Attention = attention{}
			m.touch(a)
		}
	}
}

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

// descends reports whether a is root or one of its descendants.
func (m *Machine) descends(a *Agent, root string) bool {
	for id := a.ID; id != ""; id = m.parentOf(id) {
		if id == root {
			return true
		}
	}
	return false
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
