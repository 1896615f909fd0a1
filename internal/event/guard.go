package event

import "github.com/meanwhile/meanwhile"

// Guard follows one agent from a reminder to its first reply, and says whether
// it must be resumed: its parent would take a reply that ends it for its
// result. The core keeps one for each agent, and the relay a copy for when the
// daemon is away. Both are stored as JSON.
type Guard struct {
	Armed bool `json:"armed,omitempty"`
	// Unread is set while the reminder waits for the request that will carry it.
	Unread bool `json:"unread,omitempty"`
	// Offered is set from the resume of a Tentative reply until it is known whether a call followed.
	Offered bool `json:"offered,omitempty"`
}

// Arm follows a reminder that left with the given boundary.
func (g *Guard) Arm(boundary *Event) { *g = Guard{Armed: true, Unread: boundary.Early} }

// Step takes the agent's next direct event, and reports whether to resume it.
func (g *Guard) Step(e *Event, subagent bool) (resume bool) {
	replied := false
	switch e.Kind {
	case meanwhile.KindModelRequest:
		replied, g.Unread = g.Offered, false
	case meanwhile.KindToolStart:
		replied = !g.Unread
	case meanwhile.KindBoundary:
		replied, g.Offered = !g.Unread && !e.OwnCallsOnly, false
	case meanwhile.KindFinishing:
		resume = g.Armed && !g.Offered && e.Unfinished(subagent)
		replied, g.Offered = !e.Tentative, g.Offered || resume
	case meanwhile.KindStart, meanwhile.KindIdle, meanwhile.KindEnd:
		replied = true
	case KindUndelivered:
		replied = e.Undelivered.Has(meanwhile.DirectiveRemind)
	}
	if replied {
		*g = Guard{}
	}
	return resume
}

// Unfinished reports whether the text of e is not plainly a result. A main
// agent's answers are often short, so only its words count against it.
func (e *Event) Unfinished(subagent bool) bool {
	if e.Reading == nil {
		return subagent
	}
	return e.Reading.Bare || subagent && e.Reading.Brief
}
