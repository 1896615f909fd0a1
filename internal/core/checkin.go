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
	maxMisses = 3
	// answerWindow is the boundary, counted from a reminder, at which it is unanswered.
	answerWindow = 2
	// turnReserve is how many model calls must be left after the next one for
	// an agent to afford spending that one on a check-in.
	turnReserve = 3
	// compactionNear is the one reason to withhold that also holds back steers
	// and notes: any message added there may displace results the model has not seen.
	compactionNear = "compaction-near"
	noResume       = "no-resume"
	turnLimit      = "turn-limit"
)

// cycle is an agent's place in the check-in cycle.
type cycle struct {
	// Stage is the state, unless Off. An ended agent keeps both.
	Off    bool                   `json:"off,omitempty"`
	Stage  meanwhile.CheckinState `json:"stage"`
	Reason string                 `json:"reason,omitempty"`

	// The quiet clock read Quiet at the awake time ReadAt, and runs on from
	// there if Running. The current interval began at the reading From.
	Quiet   time.Duration `json:"quiet,omitempty"`
	ReadAt  time.Duration `json:"readAt,omitempty"`
	Running bool          `json:"running,omitempty"`
	From    time.Duration `json:"from,omitempty"`
	// Explained is the reading at the latest useful update.
	Explained time.Duration `json:"explained,omitempty"`

	Misses   int       `json:"misses,omitempty"` // in a row
	MissedAt time.Time `json:"missedAt,omitzero"`

	AskedAt       time.Time `json:"askedAt,omitzero"`
	AskedBy       string    `json:"askedBy,omitempty"` // the Carrier of its boundary
	Boundaries    int       `json:"boundaries,omitempty"`
	AskedCount    int       `json:"askedCount,omitempty"`
	AnsweredCount int       `json:"answeredCount,omitempty"`

	event.Guard
	// Resumed is set from a resume until the agent's next call.
	Resumed bool `json:"resumed,omitempty"`
	// Bare is set while the agent's last word is a reply to a reminder, and no result.
	Bare   bool              `json:"bare,omitempty"`
	Report *meanwhile.Report `json:"report,omitempty"`
}

func (c *cycle) quiet(now time.Duration) time.Duration {
	if c.Running {
		return c.Quiet + now - c.ReadAt
	}
	return c.Quiet
}

func (c *cycle) pending() bool {
	return c.Stage == meanwhile.CheckinDue || c.Stage == meanwhile.CheckinWithheld
}

func (a *Agent) inScope() bool { return a.Parent != "" || a.policy().Scope == meanwhile.ScopeAll }

// asks reports whether check-ins are on for a.
func (m *Machine) asks(a *Agent) bool {
	return a.inScope() && m.override != OverrideOff && (m.override == OverrideOn || !a.policy().CheckinsOff)
}

func (m *Machine) settleCheckin(a *Agent) {
	c := &a.Checkin
	c.Quiet, c.ReadAt = c.quiet(m.now()), m.now()
	c.Running = a.Shown.State == meanwhile.StateRunning && !a.Turn.Over && a.Shown.Phase != meanwhile.PhaseWaitingSubagents
	if a.live() {
		c.Off = !m.asks(a)
	}
	if c.Off {
		m.drop(a, "off")
		m.expire(a, "off", meanwhile.CommandAsk)
		return
	}
	if !c.Running || c.pending() || c.Stage == meanwhile.CheckinAsked || c.Stage == meanwhile.CheckinSuspended {
		return
	}
	interval := threshold(a.policy().CheckinAfterMs) << c.Misses
	if m.reached(a, m.now()+interval-(c.Quiet-c.From)) {
		c.Stage = meanwhile.CheckinDue
	}
}

// boundary returns a stop alone, or else any steers and then any reminder.
func (m *Machine) boundary(a *Agent, e *event.Event) []meanwhile.Directive {
	if stop := m.takeStop(a, e); stop != nil || a.Turn.Stopping {
		return stop
	}
	return append(m.takeSteers(a, e), m.remind(a, e)...)
}

// remind is the only place where a reminder leaves.
func (m *Machine) remind(a *Agent, e *event.Event) []meanwhile.Directive {
	c := &a.Checkin
	c.Step(e, false)
	if c.Unread {
		return nil // this is still the batch that the last one left in
	}
	if c.Stage == meanwhile.CheckinAsked {
		c.Boundaries++
		if c.Boundaries >= answerWindow {
			m.miss(a)
		}
	}
	a.Turn.Withheld = e.Withhold
	never := m.neverAsked(a)
	if never != "" {
		m.expire(a, never, meanwhile.CommandAsk)
	}
	ask := a.waiting(meanwhile.CommandAsk)
	if !c.pending() && ask == nil || e.Late {
		return nil
	}
	if reason := cmp.Or(e.Withhold, never); reason != "" {
		if c.Stage == meanwhile.CheckinAsked {
			return nil // an earlier question is still open
		}
		if reason != c.Reason {
			m.record(a, history.Entry{Kind: history.Withheld, Reason: reason})
		}
		c.Stage, c.Reason = meanwhile.CheckinWithheld, reason
		return nil
	}

	reason := "quiet"
	if ask != nil {
		reason = "user-asked"
		m.deliver(a, ask, e)
		// The user's question lifts a suspension, and one more miss restores it.
		c.Misses = min(c.Misses, maxMisses-1)
	} else if c.Misses > 0 {
		reason = "still-quiet"
	}
	m.record(a, history.Entry{Kind: history.Remind, Reason: reason})
	c.Stage, c.Reason, c.From = meanwhile.CheckinAsked, "", c.quiet(m.now())
	c.AskedAt, c.AskedBy, c.Boundaries = m.wall, e.Carrier(), 0
	c.Arm(e)
	c.AskedCount++
	return []meanwhile.Directive{{Kind: meanwhile.DirectiveRemind, Text: checkin.Reminder(e.Channel)}}
}

// neverAsked returns a reason to withhold that stands for the rest of a's run, or "".
func (m *Machine) neverAsked(a *Agent) string {
	parent := m.agents[a.Parent]
	switch {
	case a.NoResume, a.Turn.Withheld == noResume, a.TextOnly && parent != nil && parent.ChildrenUnguarded:
		return noResume
	case a.TurnLimit > 0 && a.TurnLimit-a.Turn.Requests <= turnReserve:
		return turnLimit
	}
	return ""
}

func (m *Machine) miss(a *Agent) {
	c := &a.Checkin
	c.Stage, c.MissedAt = meanwhile.CheckinUnanswered, m.wall
	c.Misses = min(c.Misses+1, maxMisses)
	if c.Misses == maxMisses {
		c.Stage = meanwhile.CheckinSuspended
	}
	a.Tally.Unanswered++
	m.record(a, history.Entry{Kind: history.Unanswered})
}

// hear takes in what the agent said.
func (m *Machine) hear(a *Agent, e *event.Event) {
	c := &a.Checkin
	if e.Kind != meanwhile.KindReport && !a.inScope() {
		return
	}
	at, verdict := m.timeOf(e), string(e.Reading.Verdict)
	// A follower that starts afresh reads old lines again.
	if e.Inferred && (at.Before(a.StartedAt) && c.Stage != meanwhile.CheckinAsked || c.Report != nil && at.Before(c.Report.At)) {
		return
	}
	if e.Kind == meanwhile.KindText && !e.Inferred {
		a.noteLastWord(e, c.Armed)
	}
	switch r := e.Reading.Report; {
	case r != nil && c.Report != nil && checkin.Repeats(*r, *c.Report):
		verdict = "repeat"
	case r != nil:
		report := *r
		report.At = at
		c.Report = &report
		m.record(a, history.Entry{Kind: history.Report, At: at, Report: &report})
		m.useful(a, e)
		return
	case e.Reading.Verdict == checkin.Prose:
		if a.Parent == "" {
			m.useful(a, e)
		}
		return
	}
	if c.Stage == meanwhile.CheckinAsked {
		m.record(a, history.Entry{Kind: history.Ignored, Reason: verdict})
	}
}

// useful starts a new quiet interval after a useful update.
func (m *Machine) useful(a *Agent, e *event.Event) {
	c := &a.Checkin
	// A harness may write an answer to disk after its window has closed.
	inTime := e.Inferred && c.Misses > 0 && c.Stage != meanwhile.CheckinAsked && e.At.After(c.AskedAt) && e.At.Before(c.MissedAt)
	switch {
	case c.Stage == meanwhile.CheckinAsked || inTime:
		c.Stage = meanwhile.CheckinAnswered
		c.AnsweredCount++
		if inTime {
			a.Tally.Unanswered--
		}
	case c.Stage != meanwhile.CheckinAnswered:
		c.Stage = meanwhile.CheckinNotDue
	}
	c.Reason, c.Misses, c.From, c.Explained = "", 0, c.quiet(m.now()), c.quiet(m.now())
}

// closeCycle settles the check-in and the commands of a turn that is over.
func (m *Machine) closeCycle(a *Agent, reason string) {
	a.Checkin.Guard, a.Checkin.Resumed = event.Guard{}, false
	if a.Checkin.Stage == meanwhile.CheckinAsked {
		m.miss(a)
	}
	m.drop(a, reason)
	m.expire(a, reason)
}

func (m *Machine) drop(a *Agent, reason string) {
	if c := &a.Checkin; c.pending() {
		c.Stage, c.Reason = meanwhile.CheckinNotDue, ""
		m.record(a, history.Entry{Kind: history.Dropped, Reason: reason})
	}
}
