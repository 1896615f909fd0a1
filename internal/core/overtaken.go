package core

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
)

// maxOvertaking is how far one hook may be ahead of another that was started before it.
const maxOvertaking = 2 * time.Second

// Overtakes reports whether the start or the end of a call that e awaits is yet to come.
func (m *Machine) Overtakes(e *event.Event) bool {
	a := m.agents[e.Agent]
	return a != nil && a.live() && len(a.Turn.awaited(e)) > 0
}

// overtakes reports whether the start of the call that the user is asked about may be yet to come.
func (in *input) overtakes(now time.Duration) bool {
	return in.Call == "" && in.Digest != "" && now-in.Since <= maxOvertaking
}

// awaited returns what is known of the calls that e awaits and that are not complete.
func (t *tools) awaited(e *event.Event) (calls []*call) {
	for _, id := range e.Awaits {
		switch c := t.first(func(c *call) bool { return c.ID == id }); {
		case c == nil && !slices.Contains(t.Ended, id):
			calls = append(calls, &call{ID: id})
		case c != nil && (!c.Started || !c.Ended):
			calls = append(calls, c)
		}
	}
	return calls
}

// closeBatch ends the calls at a boundary. One that it has overtaken can
// no longer start, or it would pass for the agent's reply to a reminder.
func (m *Machine) closeBatch(a *Agent, boundary *event.Event) {
	t := &a.Turn
	t.Overtaken = slices.DeleteFunc(t.awaited(boundary), func(c *call) bool { return c.Ended })
	m.closeCalls(a)
	for _, c := range t.Overtaken {
		if !c.Started {
			t.Ended = append(t.Ended, c.ID)
		}
	}
}

// endOvertaken takes in what a call did, if its boundary has overtaken e, its end.
func (m *Machine) endOvertaken(a *Agent, e *event.Event) {
	t := &a.Turn
	i := slices.IndexFunc(t.Overtaken, func(c *call) bool { return c.ID == e.Call })
	if i < 0 {
		return
	}
	c := t.Overtaken[i]
	t.Overtaken = slices.Delete(t.Overtaken, i, i+1)
	if !c.Started {
		c.Tool, c.Failed, c.Since, c.StartedAt = e.Tool, e.Failed, m.now(), m.wall
		m.recordCall(a, c)
	}
	m.takeEffects(a, c, e)
}
