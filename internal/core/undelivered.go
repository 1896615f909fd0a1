package core

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Undelivered takes back directives that turn out not to have reached their agent.
func (m *Machine) Undelivered(now Stamp, agent string, u event.Undelivered, reason string) {
	m.Tick(now)
	if a := m.agents[agent]; a != nil {
		m.takeBack(a, u, reason)
		m.touch(a)
	}
}

func (m *Machine) takeBack(a *Agent, u event.Undelivered, reason string) {
	m.takeBackCommands(a, u)
	for i, n := range a.Notices {
		if n.By == u.Carrier && u.Has(meanwhile.DirectiveNote) {
			a.Notices[i].By = ""
		}
	}
	c := &a.Checkin
	if c.AskedBy == u.Carrier && !c.ByAside && u.Has(meanwhile.DirectiveRemind) {
		m.takeBackReminder(a, reason)
	}
	if u.Has(meanwhile.DirectiveResume) {
		if c.Resumed {
			a.Tally.Resumed--
			m.record(a, history.Entry{Kind: history.Undelivered, Reason: "resume"})
		}
		c.Guard, c.Resumed = event.Guard{}, false
	}
}

func (m *Machine) takeBackReminder(a *Agent, reason string) {
	c := &a.Checkin
	// An ending or a report may have settled the reminder in the meantime.
	switch {
	case c.Stage == meanwhile.CheckinAsked:
		c.Stage = meanwhile.CheckinDue
	case c.Stage == meanwhile.CheckinAnswered:
		c.Stage = meanwhile.CheckinNotDue
		c.AnsweredCount--
	case c.Misses > 0:
		c.Stage, c.Reason = meanwhile.CheckinNotDue, ""
		c.Misses--
		a.Tally.Unanswered--
	}
	c.AskedAt, c.AskedBy, c.Guard = time.Time{}, "", event.Guard{}
	c.AskedCount--
	m.record(a, history.Entry{Kind: history.Undelivered, Reason: reason})
}

// takeBackCommands makes them wait again, or expire if they have missed their chance since.
func (m *Machine) takeBackCommands(a *Agent, u event.Undelivered) {
	for _, c := range a.Commands {
		// An aside is never taken back: one that was lost times out.
		byAside := c.kind() == question || c.By == a.Checkin.AskedBy && a.Checkin.ByAside
		if c.By != u.Carrier || byAside || !u.Has(directiveOf(c.Kind)) {
			continue
		}
		c.By = ""
		switch {
		case !a.live():
			m.setCommand(a, c, meanwhile.CommandExpired, string(a.Outcome))
		case a.Turn.Over:
			m.setCommand(a, c, meanwhile.CommandExpired, "idle")
		default:
			m.requestAgain(a, c)
		}
		if c.Kind == meanwhile.CommandStop {
			a.Turn.Stopping = false
			if p := m.agents[a.Parent]; p != nil {
				m.retract(p, checkin.StoppedNote(a.displayName(), a.Label))
			}
		}
	}
}

func directiveOf(kind meanwhile.CommandKind) meanwhile.DirectiveKind {
	if kind == meanwhile.CommandAsk {
		return meanwhile.DirectiveRemind
	}
	return meanwhile.DirectiveKind(kind)
}
