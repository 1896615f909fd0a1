package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

type ending struct {
	outcome  meanwhile.State
	presumed bool
	exit     bool // background children end too
	at       time.Time
}

// endEvent applies an end. elsewhere says that it comes from another process than the agent's latest.
func (m *Machine) endEvent(a *Agent, e *event.Event, elsewhere bool) {
	outcome := e.Outcome
	if (e.Exit || e.Inferred) && !a.Turn.Over && !a.leaves() {
		outcome = cmp.Or(outcome, meanwhile.StateCancelled)
	}
	// After an attempt to stop, an outcome in a file of the harness's is its word that the agent has.
	presumed := e.Inferred && (!a.leaves() || e.Outcome == "") || elsewhere
	how := ending{outcome: cmp.Or(outcome, meanwhile.StateDone), presumed: presumed, exit: e.Exit, at: m.timeOf(e)}
	wasLive := a.live()
	if wasLive {
		if how.outcome == meanwhile.StateFailed {
			a.Error = cmp.Or(e.Error, a.Turn.Error)
		}
		m.end(a, how)
	}
	if e.Exit || how.outcome != meanwhile.StateFailed {
		a.Attention = attention{} // nobody is at its prompt any more
	}
	if wasLive {
		return
	}
	if a.Presumed && !how.presumed {
		a.Outcome, a.Presumed, a.Undo = a.outcome(how), false, nil
	}
	m.endChildren(a, how)
}

// outcome corrects what an ending says by what is known of the agent.
func (a *Agent) outcome(how ending) meanwhile.State {
	switch {
	case a.Turn.Stopping && how.outcome != meanwhile.StateLost:
		return meanwhile.StateCancelled // harnesses report a stopped agent as completed, or as failed
	case how.presumed && a.leaves() && a.Turn.Leaving.Then == meanwhile.KindEnd:
		return meanwhile.StateDone // it had given its result
	}
	return how.outcome
}

func (m *Machine) end(a *Agent, how ending) {
	outcome := a.outcome(how)
	if how.presumed {
		m.keepUndo(a)
	} else if how.exit || a.Parent != "" {
		a.BackgroundCalls = nil // a main agent's outlast an interrupt
	}
	m.closeCalls(a)
	m.closeCycle(a, string(outcome))
	a.Checkin.Off, a.Turn.Leaving = !m.asks(a), nil
	a.Outcome, a.Presumed, a.EndedAt = outcome, how.presumed, how.at
	m.unlink(a)
	m.touch(a)
	m.endChildren(a, how)

	m.ended = append(m.ended, a)
	if len(m.ended) > MaxEnded {
		m.evict(m.ended[0])
		m.ended = m.ended[1:]
	}
}

// endChildren ends the children that cannot outlive a: harnesses send no
// event for a child that goes down with its parent.
func (m *Machine) endChildren(a *Agent, how ending) {
	how.presumed = true
	if how.outcome != meanwhile.StateLost {
		how.outcome = meanwhile.StateCancelled
	}
	if how.exit {
		// Not by the children index, which a parent that has ended is not in.
		for _, d := range m.sorted(func(d *Agent) bool { return d.live() && m.descends(d, a.ID) }) {
			if d.live() {
				m.end(d, ending{outcome: how.outcome, presumed: true, at: how.at})
			}
		}
		return
	}
	for _, child := range slices.Clone(m.children[a.ID]) {
		if !child.Background && (child.hasPID(a.PID, a.PIDSpace) || child.PID == 0) {
			m.end(child, how)
		}
	}
}

// adopt gives a the live children of the ended main agents of its process.
func (m *Machine) adopt(a *Agent) {
	for _, old := range slices.Clone(m.ended) {
		if old.Parent != "" || a.PID == 0 || m.processOf(old) != m.processOf(a) {
			continue
		}
		for _, child := range slices.Clone(m.children[old.ID]) {
			if !m.descends(a, child.ID) {
				m.reparent(child, a.ID)
				m.touch(child)
			}
		}
		a.BackgroundCalls, old.BackgroundCalls = append(a.BackgroundCalls, old.BackgroundCalls...), nil
		m.markDirty(old)
	}
}
