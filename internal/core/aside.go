package core

import (
	"cmp"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// callPatience is how long a check-in waits for a call to end, since a reminder is nearly free.
	callPatience = 15 * time.Second
	// cacheLife is how long providers keep a prompt. After that an aside would pay for all of it.
	cacheLife = 5 * time.Minute
	// fetchPatience is how long a bridge has to fetch an aside before it is taken to be gone.
	fetchPatience = 10 * time.Second
	asideTimeout  = 90 * time.Second

	noAside   = "no-aside"
	userAsked = "user-asked"
)

// aside is one that is due or out. An agent has one at a time.
type aside struct {
	// ID is set once it is out.
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Question says that it is for the oldest open question, and not for a check-in.
	Question bool `json:"question,omitempty"`
	// By is the awake time at which it is given up.
	By time.Duration `json:"by"`
}

func (a *Agent) hasAsides() bool {
	return a.Asides != nil && *a.Asides && a.policy().Via != meanwhile.ViaReminder
}

// onlyAside returns the reason why a's next check-in is an aside whatever it is doing, or "".
func (m *Machine) onlyAside(a *Agent) string {
	parent := m.agents[a.Parent]
	switch {
	case !a.hasAsides():
		return ""
	case a.policy().Via == meanwhile.ViaAside:
		return "via-aside"
	case !a.inScope():
		return userAsked
	case m.neverAsked(a) != "":
		return m.neverAsked(a)
	case a.Turn.ToolOnly, parent != nil && parent.ChildrenUnguarded:
		return noResume
	case a.Checkin.Ignored:
		return "reminder-unanswered"
	}
	return ""
}

// settleAside gives up an aside that has had its time, and makes one due if one is called for.
func (m *Machine) settleAside(a *Agent) {
	switch s := a.Aside; {
	case s == nil:
	case !m.enabled(a):
		m.dropAside(a, "off")
	case s.ID != "" && m.reached(a, s.By):
		m.dropAside(a, "timeout")
	case s.ID == "" && m.reached(a, s.By):
		a.Aside, a.Asides, a.StopsAtOnce = nil, new(false), false
		m.record(a, history.Entry{Kind: history.Withheld, Reason: noAside, Via: meanwhile.ViaAside})
	case s.ID == "" && (!a.hasAsides() || !m.stillWanted(a)):
		a.Aside = nil
	}
	if !a.hasAsides() {
		m.expire(a, noAside, question)
	}
	if a.Aside != nil || !a.live() || !a.hasAsides() || !m.enabled(a) || a.Turn.Stopping {
		return
	}
	s := aside{Reason: userAsked, Question: a.waiting(question) != nil, By: m.now() + fetchPatience}
	if !s.Question {
		s.Reason = m.callsForAside(a)
	}
	if s.Reason != "" {
		a.Aside, a.wake = &s, min(a.wake, s.By)
	}
}

// stillWanted holds through a's next request, since the call that made an aside due may take no time.
func (m *Machine) stillWanted(a *Agent) bool {
	switch {
	case a.Aside.Question:
		return a.waiting(question) != nil
	case a.waiting(meanwhile.CommandAsk) != nil:
		return true
	}
	switch a.Shown.Phase {
	case meanwhile.PhaseRetrying, meanwhile.PhaseCompacting, meanwhile.PhaseRecovering:
		return false
	}
	return a.Checkin.open() && a.Shown.State == meanwhile.StateRunning
}

// callsForAside returns the reason for an aside for a check-in now, or "".
func (m *Machine) callsForAside(a *Agent) string {
	c, ask, reason := &a.Checkin, a.waiting(meanwhile.CommandAsk), m.onlyAside(a)
	if ask != nil && (ask.InCall || reason != "") {
		return userAsked
	}
	call := a.awaited()
	if call == nil || a.Shown.State != meanwhile.StateRunning || ask == nil && !c.open() {
		return ""
	}
	since := max(a.Shown.Since, c.OpenAt)
	if (reason == "" || c.Stage == meanwhile.CheckinAsked) && !m.reached(a, since+callPatience) {
		return ""
	}
	switch {
	case ask != nil:
		return userAsked
	case call.Asked:
		m.withholdAside(a, "same-call")
	case a.Turn.NearCompaction:
		m.withholdAside(a, compactionNear)
	case m.now() > cmp.Or(a.Turn.SentAt, call.Since)+cacheLife:
		m.withholdAside(a, "cache-expired")
	default:
		return cmp.Or(c.Early, reason, "in-call")
	}
	return ""
}

func (m *Machine) withholdAside(a *Agent, reason string) {
	c := &a.Checkin
	if reason != c.AsideWithheld {
		c.AsideWithheld = reason
		m.record(a, history.Entry{Kind: history.Withheld, Reason: reason, Via: meanwhile.ViaAside})
	}
	if c.pending() && m.onlyAside(a) != "" {
		c.Stage, c.Reason = meanwhile.CheckinWithheld, reason
	}
}

// startAside is the only place where an aside leaves.
func (m *Machine) startAside(a *Agent, e *event.Event) []meanwhile.Directive {
	s := a.Aside
	if s == nil || s.ID != "" || e.Call == "" || e.Late || !a.runsUnder(e) {
		return nil
	}
	s.ID, s.By = e.Call, m.now()+asideTimeout
	var open checkin.OpenCall
	call := cmp.Or(a.awaited(), a.Turn.oldest())
	if call != nil {
		open = checkin.OpenCall{Open: true, Tool: call.Tool, For: m.now() - call.Since + call.Waited}
	}
	if s.Question {
		asked := a.waiting(question)
		m.deliver(a, asked, e)
		a.Tally.Asides.Questions++
		return []meanwhile.Directive{{Kind: event.DirectiveQuestion, Text: checkin.Question(open, asked.message)}}
	}

	c := &a.Checkin
	if c.Stage == meanwhile.CheckinAsked {
		// The reminder is given up, and the aside's outcome decides the back-off.
		c.Ignored = true
		a.Tally.Unanswered++
		m.record(a, history.Entry{Kind: history.Unanswered})
	}
	for _, other := range a.Turn.Calls {
		other.Asked = true
	}
	if call != nil {
		call.Asked = true
	}
	m.ask(a, e, history.Entry{Kind: history.Aside, Reason: s.Reason})
	a.Tally.Asides.Sent++
	return []meanwhile.Directive{{Kind: event.DirectiveAside, Text: checkin.Aside(open)}}
}

// endAside takes in what came of an aside. One that was given up still has its tokens counted.
func (m *Machine) endAside(a *Agent, e *event.Event) {
	total, cached := &a.Tally.Asides, min(e.CachedTokens, e.InputTokens)
	total.FreshTokens += e.InputTokens - cached
	total.CachedTokens += cached
	total.OutputTokens += e.OutputTokens
	s := a.Aside
	if s == nil || s.ID == "" || s.ID != e.Call {
		return
	}
	switch {
	case s.Question && e.Answer != "":
		asked := a.openQuestion()
		a.Aside, asked.Answer = nil, e.Answer
		m.setCommand(a, asked, meanwhile.CommandAnswered, "")
	case !s.Question && e.Reading != nil:
		m.hear(a, e)
	}
	m.dropAside(a, cmp.Or(e.Reason, "no-checkin"))
}

// dropAside ends any aside of a's without an answer. Its bridge sees that, and cancels the request.
func (m *Machine) dropAside(a *Agent, reason string) {
	s := a.Aside
	a.Aside = nil
	switch {
	case s == nil || s.ID == "":
	case s.Question:
		m.setCommand(a, a.openQuestion(), meanwhile.CommandExpired, reason)
	case a.Checkin.Stage == meanwhile.CheckinAsked:
		m.miss(a, reason)
	}
}

func (a *Agent) drawAside() meanwhile.AsideState {
	switch {
	case a.Aside == nil:
		return ""
	case a.Aside.ID == "":
		return meanwhile.AsideDue
	}
	return meanwhile.AsideOut
}
