package core

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// hear takes in what the agent said.
func (m *Machine) hear(a *Agent, e *event.Event) {
	c := &a.Checkin
	aside := e.Kind == event.KindAsideEnd
	if e.Kind != meanwhile.KindReport && !a.inScope() && c.Stage != meanwhile.CheckinAsked {
		return
	}
	at, verdict := m.timeOf(e), string(e.Reading.Verdict)
	// A follower that starts afresh reads old lines again.
	if e.Inferred && !aside && (at.Before(a.StartedAt) && c.Stage != meanwhile.CheckinAsked || c.Report != nil && at.Before(c.Report.At)) {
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
		if aside {
			report.Via = meanwhile.ViaAside
		}
		c.Report = &report
		m.record(a, history.Entry{Kind: history.Report, At: at, Report: &report})
		m.useful(a, e)
		return
	case e.Reading.Verdict == checkin.Prose && !aside:
		if a.Parent == "" {
			m.useful(a, e)
		}
		return
	}
	if aside || c.reminded() {
		m.record(a, history.Entry{Kind: history.Ignored, Reason: verdict, Via: c.via()})
	}
}

// useful starts a new quiet interval after a useful update.
func (m *Machine) useful(a *Agent, e *event.Event) {
	c := &a.Checkin
	// A harness may write an answer to disk after its window has closed.
	inTime := e.Inferred && !c.ByAside && c.Misses > 0 && c.Stage != meanwhile.CheckinAsked && e.At.After(c.AskedAt) && e.At.Before(c.MissedAt)
	c.Ignored = c.Ignored && e.Kind == event.KindAsideEnd
	switch {
	case e.Kind == event.KindAsideEnd:
		c.Stage = meanwhile.CheckinAnswered
		c.AnsweredCount++
		a.Tally.Asides.Answered++
	case c.Stage == meanwhile.CheckinAsked && c.ByAside:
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

// miss follows an ask that went unanswered. Only an aside's has a reason.
func (m *Machine) miss(a *Agent, reason string) {
	c := &a.Checkin
	c.Stage, c.MissedAt = meanwhile.CheckinUnanswered, m.wall
	c.Misses = min(c.Misses+1, maxMisses)
	if c.Misses == maxMisses {
		c.Stage = meanwhile.CheckinSuspended
	}
	// The next one is asked for in the other way.
	c.Ignored = !c.ByAside
	if !c.ByAside {
		a.Tally.Unanswered++
	}
	m.record(a, history.Entry{Kind: history.Unanswered, Reason: reason, Via: c.via()})
}
