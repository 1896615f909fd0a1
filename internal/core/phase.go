package core

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// requestDelay is how long an agent may show as starting or preparing on a
// harness that is known to send its request next, whether it says so or not.
const requestDelay = 2 * time.Second

// turn is what an agent's own events say of its current turn.
type turn struct {
	phase
	// Begun is set by the first event that shows work.
	Begun bool `json:"begun,omitempty"`
	Over  bool `json:"over,omitempty"`
	// PresumedOverAt is set if the harness has not said itself that the turn is over.
	PresumedOverAt time.Time `json:"presumedOverAt,omitzero"`
	Leaving        *leaving  `json:"leaving,omitempty"`
	// Withheld is the reason that the harness gave at the latest boundary.
	Withheld string `json:"withheld,omitempty"`
	// ToolOnly and NearCompaction are what else it said there.
	ToolOnly       bool `json:"toolOnly,omitempty"`
	NearCompaction bool `json:"nearCompaction,omitempty"`
	// SentAt is about when the latest request went out.
	SentAt time.Duration `json:"sentAt,omitempty"`
	// Stopping is set from the delivery of a stop, unless the agent works on.
	Stopping bool `json:"stopping,omitempty"`
	// Requests counts the model calls that have been answered.
	Requests int    `json:"requests,omitempty"`
	Input    *input `json:"input,omitempty"`
	tools
}

// phase is the agent's own phase, which open calls and children override.
type phase struct {
	Phase        meanwhile.Phase       `json:"phase"`
	Inferred     bool                  `json:"inferred,omitempty"`
	Reason       string                `json:"reason,omitempty"`
	Attempt      int                   `json:"attempt,omitempty"`
	RetryDelayMs int64                 `json:"retryDelayMs,omitempty"`
	RetryAt      time.Duration         `json:"retryAt,omitempty"`
	Error        *meanwhile.RetryError `json:"error,omitempty"`
	// RequestAt, if set, is when to infer that the request has gone out.
	RequestAt time.Duration `json:"requestAt,omitempty"`
}

type input struct {
	Reason string        `json:"reason,omitempty"`
	Since  time.Duration `json:"since"`
	// Call is the call that waits for an answer, if known, and Digest its input.
	Digest  string `json:"digest,omitempty"`
	Call    string `json:"call,omitempty"`
	command string
}

// shown is the state and phase that viewers see. Phase and Since outlast a
// wait for the user, so that its end restores them.
type shown struct {
	State meanwhile.State `json:"state"`
	Phase meanwhile.Phase `json:"phase,omitempty"`
	Since time.Duration   `json:"since,omitempty"`
}

func (t *turn) enter(p phase) { t.phase, t.Begun = p, true }

// request enters a phase in which the model is being called, so no tool runs.
// An inferred one is weaker evidence than an open call or a finished turn.
func (m *Machine) request(a *Agent, e *event.Event, p phase) {
	if e.Inferred && (a.Turn.Over || a.Turn.oldest() != nil || a.Turn.Phase == meanwhile.PhaseCompacting) {
		return
	}
	m.closeCalls(a)
	p.Inferred = e.Inferred
	a.Turn.enter(p)
	a.Turn.Over, a.Turn.SentAt = false, m.now()
}

func (m *Machine) prepare(a *Agent, e *event.Event) {
	a.Turn.enter(phase{Phase: meanwhile.PhasePreparing})
	m.expectRequest(a, e)
}

func (m *Machine) expectRequest(a *Agent, e *event.Event) {
	a.Turn.SentAt = m.now()
	if e.RequestFollows {
		a.Turn.RequestAt = m.now() + requestDelay
	}
}

func (m *Machine) needInput(a *Agent, e *event.Event) {
	t := &a.Turn
	if t.Input == nil {
		t.Input = &input{Since: m.now()}
	}
	t.Input.Reason, t.Input.Call, t.Input.Digest, t.Input.command = e.Reason, e.Call, e.Digest, e.Command
	for _, c := range t.Calls {
		if e.Call == "" && e.Digest != "" && c.open() && c.Input == e.Digest {
			t.Input.Call = c.ID
		}
	}
}

// giveInput ends a wait for the user, which counts towards no timer.
func (m *Machine) giveInput(a *Agent) {
	t := &a.Turn
	if t.Input == nil {
		return
	}
	waited := m.now() - t.Input.Since
	t.Input = nil
	a.Shown.Since = min(m.now(), a.Shown.Since+waited)
	for _, c := range t.Calls {
		c.Since = min(m.now(), c.Since+waited)
	}
}

func (m *Machine) settlePhase(a *Agent) {
	t := &a.Turn
	if a.live() && t.RequestAt != 0 && m.reached(a, t.RequestAt) {
		t.phase = phase{Phase: meanwhile.PhaseWaitingModel, Inferred: true}
	}
	before := a.Shown
	state, p := m.derivePhase(a)
	a.Shown.State = state
	if state != meanwhile.StateNeedsInput && p != before.Phase {
		a.Shown.Phase, a.Shown.Since = p, m.now()
		if before.Phase == meanwhile.PhaseWaitingSubagents {
			// Time spent on a child says nothing about the call that waited for it.
			for _, c := range t.Calls {
				c.Since, c.Waited = m.now(), c.Waited+m.now()-c.Since
			}
		}
	}
	if p == meanwhile.PhaseWaitingBackground {
		a.Shown.Since = a.BackgroundCalls[0].Since
	}
	if p == meanwhile.PhaseWaitingSubagents && t.Phase == meanwhile.PhaseStarting {
		t.enter(phase{Phase: meanwhile.PhaseWorking})
	}
	if state == before.State && a.Shown.Phase == before.Phase {
		return
	}
	entry := history.Entry{Kind: history.State, State: state, Phase: p}
	// A prompt ending is dated on arrival, like what came with it, or it would be listed before that.
	if m.wall.Sub(a.EndedAt) > time.Second {
		entry.At = a.EndedAt
	}
	if p == meanwhile.PhaseTool {
		entry.Tool = t.oldest().Tool
	}
	m.record(a, entry)
}

func (m *Machine) derivePhase(a *Agent) (meanwhile.State, meanwhile.Phase) {
	t := &a.Turn
	switch {
	case !a.live():
		return a.Outcome, ""
	case t.Input != nil:
		return meanwhile.StateNeedsInput, ""
	case t.Phase == meanwhile.PhaseCompacting:
		return meanwhile.StateRunning, t.Phase
	case m.waitsForChild(a):
		return meanwhile.StateRunning, meanwhile.PhaseWaitingSubagents
	case a.waitsForBackground():
		return meanwhile.StateRunning, meanwhile.PhaseWaitingBackground
	case t.Over:
		return meanwhile.StateIdle, ""
	case t.oldest() != nil:
		return meanwhile.StateRunning, meanwhile.PhaseTool
	}
	return meanwhile.StateRunning, t.Phase
}

func (m *Machine) waitsForChild(a *Agent) bool {
	forAny := a.Turn.Over || a.attempting() || a.Turn.first(func(c *call) bool { return c.open() && c.Waits }) != nil
	children := m.active[a.ID]
	return children.blocking > 0 || forAny && children.all > 0
}
