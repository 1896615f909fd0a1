package core

import (
	"slices"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// outputBeat is how often a signal follows its call's output. All do on the
// same beat, so that many calls that write cost no more commits than one.
const outputBeat = 3 * time.Second

// OpenCall is a call, or the background command of one, that may have processes.
// Without a Tie, those born from StartedAt on may be its own; those born after
// a set SharedAt may as well belong to another call.
type OpenCall struct {
	Agent, Call         string
	Process             Process
	Tie                 *event.Tie
	StartedAt, SharedAt time.Time
	// Long says that it has raised long-tool.
	Long bool
	// ShowsOutput says that its last line may be shown, scrubbed for Project.
	ShowsOutput bool
	Project     string
}

// Observation is what a long call's processes have been doing for the last Span.
type Observation struct {
	State    meanwhile.ProcessState
	Span     time.Duration
	Programs []string
	Cause    meanwhile.Cause
	Port     int
	// Holder is the agent whose call holds the lock.
	Holder   string
	OutputAt time.Time
	// LastLine, if set, has been scrubbed.
	LastLine *string
}

// key tells c from its agent's other calls.
func (c *call) key() string {
	if c.ID != "" {
		return c.ID
	}
	return strconv.FormatInt(c.StartedAt.UnixMilli(), 10)
}

// running returns the calls that may have processes, the background ones last.
func (a *Agent) running() (calls []*call) {
	if !a.live() {
		return nil
	}
	for _, c := range a.Turn.Calls {
		if c.working() && !a.polls(c) {
			calls = append(calls, c)
		}
	}
	return append(calls, a.BackgroundCalls...)
}

// polls reports whether c only waits for a background command: it is of that command's tool, and has no input.
func (a *Agent) polls(c *call) bool {
	return c.working() && c.Input == "" && slices.ContainsFunc(a.BackgroundCalls, func(b *call) bool { return b.Tool == c.Tool && b.Tie != nil })
}

func (a *Agent) inBackground(c *call) bool { return slices.Contains(a.BackgroundCalls, c) }

// waitsFor reports whether c holds a up.
func (a *Agent) waitsFor(c *call) bool {
	return !a.inBackground(c) || a.waitsForBackground() || a.Turn.first(a.polls) != nil
}

func (a *Agent) longSignal(c *call) *signal { return a.signal(meanwhile.SignalLongTool, c.key()) }

// longCalls returns a signal for each long call, as if it were new.
func (m *Machine) longCalls(a *Agent) (signals []signal) {
	long := threshold(a.policy().LongToolMs)
	inCall := a.Shown.State == meanwhile.StateRunning && a.Shown.Phase == meanwhile.PhaseTool
	for _, c := range a.running() {
		twin := slices.ContainsFunc(signals, func(s signal) bool { return s.Call == c.key() })
		if (inCall || a.inBackground(c)) && !twin && m.reached(a, c.Since+long) {
			signals = append(signals, signal{
				Code: meanwhile.SignalLongTool, Since: c.Since + long,
				Call: c.key(), Tool: c.Tool, About: c.About, Process: meanwhile.ProcessUnknown,
			})
		}
	}
	return signals
}

// followCalls brings the signals of long calls up to date with their output, and with whether a waits for them.
func (m *Machine) followCalls(a *Agent) {
	for _, c := range a.running() {
		s := a.longSignal(c)
		if s == nil {
			continue
		}
		if (s.OutputAt != c.OutputAt || s.lastLine != c.lastLine) && m.reached(a, s.nextBeat) {
			s.OutputAt, s.lastLine, s.nextBeat = c.OutputAt, c.lastLine, m.now().Truncate(outputBeat)+outputBeat
		}
		s.Unawaited = !a.waitsFor(c)
		if s.Process == meanwhile.ProcessInactive && !s.Unawaited && !s.WasInactive {
			s.WasInactive = true
			inactive := m.drawSignal(*s)
			m.record(a, history.Entry{Kind: history.Signal, Signal: &inactive})
		}
	}
}

// OpenCalls lists the calls that may have processes under a known pid.
func (m *Machine) OpenCalls() (calls []OpenCall) {
	for _, a := range m.agents {
		if a.PID == 0 {
			continue
		}
		for _, c := range a.running() {
			calls = append(calls, OpenCall{
				Agent: a.ID, Call: c.key(), Process: a.process(), Tie: c.Tie, StartedAt: c.StartedAt, SharedAt: c.SharedAt,
				Long: a.longSignal(c) != nil, ShowsOutput: a.policy().Detail == meanwhile.DetailFull, Project: a.Project,
			})
		}
	}
	return calls
}

// Observe takes in what was seen of a long call's processes.
func (m *Machine) Observe(now Stamp, of OpenCall, o Observation) {
	m.Tick(now)
	a := m.agents[of.Agent]
	if a == nil {
		return
	}
	calls, s := a.running(), a.signal(meanwhile.SignalLongTool, of.Call)
	i := slices.IndexFunc(calls, func(c *call) bool { return c.key() == of.Call })
	if i < 0 || s == nil {
		return
	}
	c := calls[i]
	if !o.OutputAt.IsZero() {
		c.OutputAt = max(c.OutputAt, min(o.OutputAt.Sub(m.header.Epoch), m.now()))
	}
	if o.LastLine != nil && a.policy().Detail == meanwhile.DetailFull {
		c.lastLine = *o.LastLine
	}
	if s.Process != o.State {
		s.InactiveSince = m.now() - o.Span
	}
	s.Process, s.Programs, s.Cause, s.Port, s.With, s.WithLabel = o.State, o.Programs, o.Cause, o.Port, "", ""
	if holder := m.agents[o.Holder]; holder != nil {
		s.With, s.WithLabel = holder.ID, holder.labelOrName()
	}
	m.settle(a) // and not touch: only a change that shows is worth a commit
}
