package core

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// finishing answers an agent that is about to end. The guard holds even if check-ins are off by now.
func (m *Machine) finishing(a *Agent, e *event.Event) []meanwhile.Directive {
	if a.attempting() && e.Reading == nil {
		m.letFinish(a, e) // another hook of the same attempt
		return nil
	}
	a.Turn.Leaving = nil
	if !e.Tentative {
		m.closeCalls(a)
		a.Turn.Requests++
	}
	text := ""
	switch {
	case m.guard(a, e):
		text = checkin.ResumeText
	case a.endsOnStepLine(e):
		text = checkin.StepResumeText
	}
	if text == "" || e.Tentative {
		m.letFinish(a, e)
	} else {
		m.prepare(a, e)
	}
	if text == "" || e.Late {
		return nil
	}
	return []meanwhile.Directive{{Kind: meanwhile.DirectiveResume, Text: text}}
}

// guard reports whether a is resumed, by this reply or by the sender of a Late one.
func (m *Machine) guard(a *Agent, e *event.Event) bool {
	c := &a.Checkin
	a.noteLastWord(e, c.Armed || e.Guarded)
	resume := c.Step(e, a.Parent != "") && !e.Late || e.Guarded
	if !resume || a.Turn.Stopping {
		c.Offered = c.Offered && !e.Late
		return false
	}
	c.Offered = e.Tentative
	if !e.Tentative {
		m.countResume(a)
	}
	return true
}

// guardRequest takes in a request, which shows that the resume of a tentative finishing was needed.
func (m *Machine) guardRequest(a *Agent, e *event.Event) {
	if e.Inferred {
		return
	}
	if a.Checkin.Offered {
		a.Turn.Requests++
		m.countResume(a)
	}
	a.Checkin.Step(e, false)
}

// guardCall takes in a working call, after which nothing that the agent says is a reply to meanwhile.
func (a *Agent) guardCall(e *event.Event) {
	c := &a.Checkin
	c.Step(e, false)
	c.Resumed, c.Bare = false, false
}

func (m *Machine) countResume(a *Agent) {
	a.Checkin.Resumed = true
	a.Tally.Resumed++
	m.record(a, history.Entry{Kind: history.Resume})
}

// noteLastWord keeps what ended-after-checkin needs. A resume is worth its
// request on any short reply, but a signal is not on one that calls itself the answer.
func (a *Agent) noteLastWord(e *event.Event, first bool) {
	c := &a.Checkin
	final := e.Reading != nil && e.Reading.Final
	c.Bare = (first || c.Resumed || c.Bare) && e.Unfinished(a.Parent != "") && !final
}
