package core

import (
	"cmp"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// Apply takes one prepared event and returns the directives that it brings.
// An error means that the event broke a limit and changed nothing.
func (m *Machine) Apply(now Stamp, e event.Event) ([]meanwhile.Directive, error) {
	m.Tick(now)
	a := m.agents[e.Agent]
	if !e.Known() || a == nil && (e.Inferred || e.Yields || e.Kind == event.KindPoll || e.Kind == event.KindUndelivered) {
		return nil, nil
	}
	if err := m.admit(a, &e); err != nil {
		return nil, err
	}
	if a == nil {
		a = m.create(&e)
	}
	defer m.touch(a)
	m.tally(a)
	elsewhere := !a.runsUnder(&e)
	m.describe(a, &e)
	e.Limit(a.policy().Detail)
	if e.Branch != "" || e.Repository != "" { // a checkout may be on no branch
		a.Branch = e.Branch
	}
	a.Label = cmp.Or(e.Title, a.Label)
	a.Repository, a.Terminal = cmp.Or(e.Repository, a.Repository), cmp.Or(e.Terminal, a.Terminal)
	if m.disproves(a, &e) {
		m.revive(a, &e)
	}

	switch e.Kind {
	case event.KindDescribe:
		return nil, nil
	case event.KindPoll:
		return m.takeStop(a, &e), nil
	case event.KindAsideStart:
		return m.startAside(a, &e), nil
	case event.KindAsideEnd:
		m.endAside(a, &e)
		return nil, nil
	case event.KindUndelivered:
		m.takeBack(a, e.Undelivered, "harness")
		if a.live() && e.Undelivered.Has(meanwhile.DirectiveResume) {
			m.letFinish(a, &e)
		}
		return nil, nil
	case event.KindBackgroundEnd:
		a.backgroundEnd(e.Call)
		return nil, nil
	case meanwhile.KindUsage:
		m.use(a, &e)
		return nil, nil
	case event.KindOutput:
		m.output(a, &e)
		return nil, nil
	}
	// A transcript may be read again, or after a hook has told of later words.
	if at := m.timeOf(&e); e.Said != "" && (a.said == nil || !at.Before(a.said.At)) {
		a.said = &meanwhile.Said{Text: e.Said, At: at}
	}
	outdated := (e.Inferred || e.Yields) && e.At.Before(a.DirectAt)
	if a.live() && !outdated {
		m.goOn(a, &e)
	}
	if e.Reading != nil && (a.live() || e.Inferred) {
		m.hear(a, &e)
	}
	m.track(a, &e)
	if outdated {
		return nil, nil
	}
	if !e.Inferred && !e.At.IsZero() && e.Kind != meanwhile.KindStep {
		a.DirectAt = e.At
	}

	switch {
	case e.Kind == meanwhile.KindStart:
		m.start(a, &e)
	case e.Kind == meanwhile.KindEnd:
		m.endEvent(a, &e, elsewhere)
	case a.live():
		return m.work(a, &e), nil
	}
	return nil, nil
}

// work applies an event to an agent that has not ended.
func (m *Machine) work(a *Agent, e *event.Event) []meanwhile.Directive {
	t := &a.Turn
	switch e.Kind {
	case meanwhile.KindThinking:
		t.enter(phase{Phase: meanwhile.PhaseThinking, Inferred: e.Inferred})
	case meanwhile.KindText:
		t.enter(phase{Phase: meanwhile.PhaseWorking, Inferred: e.Inferred})
	case meanwhile.KindModelRequest:
		m.guardRequest(a, e)
		m.request(a, e, phase{Phase: meanwhile.PhaseWaitingModel})
	case meanwhile.KindRecover:
		m.request(a, e, phase{Phase: meanwhile.PhaseRecovering})
	case meanwhile.KindRetry:
		m.request(a, e, phase{
			Phase: meanwhile.PhaseRetrying, Attempt: e.Attempt, Error: e.Error,
			RetryDelayMs: e.RetryDelayMs, RetryAt: m.now() + millis(e.RetryDelayMs),
		})
	case meanwhile.KindCompactStart:
		m.closeCalls(a)
		t.enter(phase{Phase: meanwhile.PhaseCompacting, Reason: compactReason(e.Reason), Inferred: e.Inferred})
	case meanwhile.KindCompactEnd:
		t.NearCompaction = false
		m.prepare(a, e)
	case meanwhile.KindToolStart:
		m.toolStart(a, e)
	case meanwhile.KindToolEnd:
		m.toolEnd(a, e)
	case meanwhile.KindInputNeeded:
		m.needInput(a, e)
	case meanwhile.KindInputGiven:
		m.giveInput(a)
	case meanwhile.KindBoundary:
		m.closeBatch(a, e)
		m.seeOff(a, e)
		m.prepare(a, e)
		t.Requests++
		return m.boundary(a, e)
	case meanwhile.KindFinishing:
		a.checkBackground(e.StillRunning)
		return m.finishing(a, e)
	case meanwhile.KindIdle:
		if e.Inferred && !a.attempting() {
			m.presumeIdle(a, m.timeOf(e))
		} else {
			m.idle(a)
		}
	}
	return nil
}

// timeOf is when e happened, for history. No sender can date it in the future.
func (m *Machine) timeOf(e *event.Event) time.Time {
	if e.At.IsZero() || e.At.After(m.wall) {
		return m.wall
	}
	return e.At.UTC().Truncate(time.Millisecond)
}

func compactReason(reason string) string {
	switch reason {
	case "manual", "threshold", "overflow":
		return reason
	}
	return "auto"
}
