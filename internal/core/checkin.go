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

	// OpenAt is the awake time at which the check-in fell due or was asked for.
	OpenAt time.Duration `json:"openAt,omitempty"`
	// Early is the signal that made it due before its time.
	Early string `json:"early,omitempty"`
	// ByAside says how the latest was asked for, and Ignored that the latest reminder went unanswered.
	ByAside bool `json:"byAside,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
	// AsideWithheld is the latest reason for that, so that history has it once.
	AsideWithheld string `json:"asideWithheld,omitempty"`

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

// reminded reports whether a reminder awaits its answer.
func (c *cycle) reminded() bool { return c.Stage == meanwhile.CheckinAsked && !c.ByAside }

// open reports whether a check-in is wanted, and no aside is out for it.
func (c *cycle) open() bool { return c.pending() || c.reminded() }

func (c *cycle) via() meanwhile.Via {
	if c.ByAside {
		return meanwhile.ViaAside
	}
	return ""
}

func (a *Agent) inScope() bool { return a.Parent != "" || a.policy().Scope == meanwhile.ScopeAll }

// enabled reports whether check-ins are on where a runs, so that a person may ask it.
func (m *Machine) enabled(a *Agent) bool {
	return m.override != OverrideOff && (m.override == OverrideOn || !a.policy().CheckinsOff)
}

// asks reports whether a is asked once it has been quiet.
func (m *Machine) asks(a *Agent) bool { return a.inScope() && m.enabled(a) }

func (m *Machine) settleCheckin(a *Agent) {
	c, jumped := &a.Checkin, a.jumped()
	c.Quiet, c.ReadAt = c.quiet(m.now()), m.now()
	c.Running = a.Shown.State == meanwhile.StateRunning && !a.Turn.Over && a.Shown.Phase != meanwhile.PhaseWaitingSubagents
	if a.live() {
		c.Off = !m.enabled(a) || !a.inScope() && c.Stage != meanwhile.CheckinAsked
	}
	if !m.enabled(a) {
		m.expire(a, "off", meanwhile.CommandAsk, question)
	}
	if c.Off {
		m.drop(a, "off")
		return
	}
	if c.pending() || c.Stage == meanwhile.CheckinAsked || c.Stage == meanwhile.CheckinSuspended {
		return
	}
	if jumped != "" && a.active() && !a.Turn.Over {
		c.Stage, c.OpenAt, c.Early = meanwhile.CheckinDue, m.now(), string(jumped)
		return
	}
	if !c.Running {
		return
	}
	interval := threshold(a.policy().CheckinAfterMs) << c.Misses
	if due := m.now() + interval - (c.Quiet - c.From); m.reached(a, due) {
		c.Stage, c.OpenAt, c.Early = meanwhile.CheckinDue, due, ""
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
	if c.reminded() {
		c.Boundaries++
		if c.Boundaries >= answerWindow {
			m.miss(a, "")
		}
	}
	t := &a.Turn
	t.Withheld, t.ToolOnly, t.NearCompaction = e.Withhold, e.Channel == meanwhile.ChannelTool, e.NearCompaction || e.Withhold == compactionNear
	if m.onlyAside(a) != "" || a.Aside != nil && !a.Aside.Question {
		return nil
	}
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
	switch {
	case ask != nil:
		reason = userAsked
	case c.Early != "":
		reason = c.Early
	case c.Misses > 0:
		reason = "still-quiet"
	}
	m.ask(a, e, history.Entry{Kind: history.Remind, Reason: reason})
	c.Arm(e)
	return []meanwhile.Directive{{Kind: meanwhile.DirectiveRemind, Text: checkin.Reminder(e.Channel)}}
}

// ask notes a reminder or an aside that leaves with e.
func (m *Machine) ask(a *Agent, e *event.Event, sent history.Entry) {
	c := &a.Checkin
	if ask := a.waiting(meanwhile.CommandAsk); ask != nil {
		m.deliver(a, ask, e)
		// The user's ask lifts a suspension, and one more miss restores it.
		c.Misses = min(c.Misses, maxMisses-1)
	}
	m.record(a, sent)
	c.Stage, c.Reason, c.AsideWithheld, c.From = meanwhile.CheckinAsked, "", "", c.quiet(m.now())
	c.AskedAt, c.OpenAt, c.AskedBy, c.Boundaries = m.wall, m.now(), e.Carrier(), 0
	c.Early, c.ByAside = "", sent.Kind == history.Aside
	c.AskedCount++
}

// neverAsked returns a reason to withhold reminders that stands for the rest of a's run, or "".
func (m *Machine) neverAsked(a *Agent) string {
	parent := m.agents[a.Parent]
	switch {
	case a.policy().Via == meanwhile.ViaAside:
		return noAside
	case a.NoResume, a.Turn.Withheld == noResume, a.TextOnly && parent != nil && parent.ChildrenUnguarded:
		return noResume
	case a.TurnLimit > 0 && a.TurnLimit-a.Turn.Requests <= turnReserve:
		return turnLimit
	}
	return ""
}

// closeCycle settles the check-in and the commands of a turn that is over.
func (m *Machine) closeCycle(a *Agent, reason string) {
	a.Checkin.Guard, a.Checkin.Resumed = event.Guard{}, false
	if a.Checkin.reminded() {
		m.miss(a, "")
	}
	m.drop(a, reason)
	m.expire(a, reason, meanwhile.CommandAsk, meanwhile.CommandSteer, meanwhile.CommandStop)
	// A question needs no turn.
	lives := reason == "idle" || reason == "new-turn"
	if !lives {
		m.expire(a, reason, question)
	}
	if !lives || a.Aside != nil && !a.Aside.Question {
		m.dropAside(a, reason)
	}
}

func (m *Machine) drop(a *Agent, reason string) {
	if c := &a.Checkin; c.pending() {
		c.Stage, c.Reason = meanwhile.CheckinNotDue, ""
		m.record(a, history.Entry{Kind: history.Dropped, Reason: reason})
	}
}
