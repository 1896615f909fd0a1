package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// The harness is the authority, and what the core holds is a belief. Only the
// harness's own word ends an agent for certain. This file has the endings that
// are in doubt: those that are only attempted, and those that are only presumed.

const (
	// pendingPatience is how long the harness's word on an attempt to stop is waited for.
	pendingPatience = 2 * time.Minute
	// relapseDelay is how long an agent that may only be winding down has to show otherwise.
	relapseDelay = 10 * time.Second
	// maxFlight is the longest that an event is on its way, unless it is spooled.
	maxFlight = 5 * time.Second
)

// leaving is an ending that is presumed at the awake time By, unless the agent goes on.
type leaving struct {
	// Then is the idle or the end that the agent has attempted. Without one, Outcome is a presumed ending that was undone.
	Then    meanwhile.Kind  `json:"then,omitempty"`
	Outcome meanwhile.State `json:"outcome,omitempty"`
	By      time.Duration   `json:"by"`
}

// undo is what a presumed ending closed.
type undo struct {
	Turn  turn        `json:"turn"`
	Shown shown       `json:"shown"`
	Guard event.Guard `json:"guard,omitzero"`
	Asked bool        `json:"asked,omitempty"`
	// Commands holds the places of those that waited.
	Commands []int `json:"commands,omitempty"`
}

// attempting reports whether a has tried to stop, and has not been seen to.
func (a *Agent) attempting() bool { return a.Turn.Leaving != nil && a.Turn.Leaving.Then != "" }

// leaves reports whether nothing but a hook can keep a from stopping.
func (a *Agent) leaves() bool { return a.attempting() && !a.waitsForBackground() }

// letFinish applies what follows a finishing that is not resumed.
func (m *Machine) letFinish(a *Agent, e *event.Event) {
	a.Turn.enter(phase{Phase: meanwhile.PhaseWorking})
	if e.Then == "" {
		return
	}
	a.Turn.Leaving = &leaving{Then: e.Then, By: m.now() + pendingPatience}
	if !e.Pending && a.leaves() {
		m.leave(a, m.timeOf(e))
	}
}

// leave presumes what a has been leaving for.
func (m *Machine) leave(a *Agent, at time.Time) {
	if l := a.Turn.Leaving; l.Then == meanwhile.KindIdle {
		m.presumeIdle(a, at)
	} else {
		m.end(a, ending{outcome: cmp.Or(l.Outcome, meanwhile.StateDone), presumed: true, at: at})
	}
}

func (m *Machine) presumeIdle(a *Agent, at time.Time) {
	if a.Turn.Over {
		at = a.Turn.PresumedOverAt // as it may be during a compaction
	}
	m.idle(a)
	a.Turn.PresumedOverAt = at
}

// leavesAt returns when a is presumed to have left.
func (a *Agent) leavesAt() time.Duration {
	if !a.live() || a.Turn.Leaving == nil || a.parked() {
		return never
	}
	return a.Turn.Leaving.By
}

// parked reports whether a has stopped only to wait for a command or a child, and is to be woken.
func (a *Agent) parked() bool {
	return a.attempting() && a.Parent != "" && (a.Shown.Phase == meanwhile.PhaseWaitingBackground || a.Shown.Phase == meanwhile.PhaseWaitingSubagents)
}

// seeOff follows a boundary, which a parent reaches only once its blocking children have stopped.
func (m *Machine) seeOff(parent *Agent, e *event.Event) {
	if m.active[parent.ID].blocking == 0 {
		return
	}
	for _, child := range slices.Clone(m.children[parent.ID]) {
		if !child.Background && child.leaves() && child.Turn.Leaving.Then == meanwhile.KindEnd {
			m.leave(child, m.timeOf(e))
		}
	}
}

func (m *Machine) keepUndo(a *Agent) {
	m.giveInput(a)
	a.Undo = &undo{Turn: a.Turn, Shown: a.Shown, Guard: a.Checkin.Guard, Asked: a.Checkin.reminded()}
	a.Undo.Turn.Leaving, a.Undo.Turn.Calls = nil, nil
	for _, c := range a.Turn.Calls {
		kept := *c
		if kept.open() {
			kept.Waited = c.Since - m.now() // the ending puts its time so far into history
		}
		a.Undo.Turn.Calls = append(a.Undo.Turn.Calls, &kept)
	}
	for i, c := range a.Commands {
		if c.waits() && c.kind() != question {
			a.Undo.Commands = append(a.Undo.Commands, i)
		}
	}
}

// disproves reports whether e is word from an agent that was presumed to have ended before it.
func (m *Machine) disproves(a *Agent, e *event.Event) bool {
	switch e.Kind {
	case meanwhile.KindStart, meanwhile.KindEnd, event.KindDescribe, event.KindPoll, event.KindUndelivered, event.KindBackgroundEnd:
		return false
	}
	return a.Presumed && !e.Inferred && m.follows(e, a.EndedAt)
}

// follows reports whether e happened after t. An event whose sender still
// waits has just happened, so an At that is far behind says only that a clock was set.
func (m *Machine) follows(e *event.Event, t time.Time) bool {
	behind := t.Sub(m.timeOf(e))
	return behind <= 0 || behind > maxFlight && !e.Late && !e.Inferred
}

// windsDown reports whether e is of a kind that an agent may still send as it is being ended.
func windsDown(e *event.Event) bool {
	switch e.Kind {
	case meanwhile.KindToolEnd, meanwhile.KindText, meanwhile.KindUsage, meanwhile.KindInputGiven, meanwhile.KindCompactEnd, meanwhile.KindStep:
		return true
	}
	return false
}

// revive undoes a presumed ending, with the agent's calls, guard, commands and status file.
func (m *Machine) revive(a *Agent, e *event.Event) {
	outcome, u := a.Outcome, a.Undo
	m.reopen(a)
	if u != nil { // release 0.1.0 kept none
		a.Turn, a.Shown.Phase, a.Shown.Since, a.Checkin.Guard = u.Turn, u.Shown.Phase, u.Shown.Since, u.Guard
		if c := &a.Checkin; u.Asked && c.Misses > 0 {
			c.Stage = meanwhile.CheckinAsked
			c.Misses--
			a.Tally.Unanswered--
		}
		for _, i := range u.Commands {
			m.requestAgain(a, a.Commands[i])
		}
	}
	// Whether a process lives is asked again each second.
	if windsDown(e) && outcome != meanwhile.StateLost {
		a.Turn.Leaving = &leaving{Outcome: outcome, By: m.now() + relapseDelay}
	}
	m.record(a, history.Entry{Kind: history.Revived, Reason: string(outcome)})
}

// goOn takes in that a live agent is at work, whatever it was thought to be leaving for.
func (m *Machine) goOn(a *Agent, e *event.Event) {
	switch e.Kind {
	case meanwhile.KindModelRequest, meanwhile.KindRetry, meanwhile.KindRecover:
	case meanwhile.KindThinking, meanwhile.KindToolStart, meanwhile.KindBoundary, meanwhile.KindReport, meanwhile.KindInputNeeded:
		if e.Inferred || e.Kind == meanwhile.KindToolStart && slices.Contains(a.Turn.Ended, e.Call) {
			return
		}
	default:
		return
	}
	t := &a.Turn
	t.Leaving = nil
	if !t.PresumedOverAt.IsZero() && m.follows(e, t.PresumedOverAt) {
		t.Over, t.PresumedOverAt = false, time.Time{}
	}
}
