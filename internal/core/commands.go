package core

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// maxCommands is how many commands an agent keeps, and how many may wait.
// An ask and a stop are taken beyond it.
const maxCommands = 5

type command struct {
	meanwhile.Command
	// By is the Carrier of the event that took it.
	By string `json:"by,omitempty"`
	// Scrubbed says that Text is less than the message, which is never stored.
	Scrubbed bool `json:"scrubbed,omitempty"`
	// InCall says that it was given while the agent was far from a boundary.
	InCall  bool `json:"inCall,omitempty"`
	message string
}

// question is the kind of an ask that has a text.
const question meanwhile.CommandKind = "question"

func (c *command) kind() meanwhile.CommandKind {
	if c.Kind == meanwhile.CommandAsk && c.Text != "" {
		return question
	}
	return c.Kind
}

// awaitsAnswer reports whether c is the question of an aside that is out.
func (c *command) awaitsAnswer() bool {
	return c.kind() == question && c.State == meanwhile.CommandDelivered
}

func (a *Agent) openQuestion() *command {
	return a.Commands[slices.IndexFunc(a.Commands, (*command).awaitsAnswer)]
}

func (c *command) waits() bool { return c.State == meanwhile.CommandRequested }

// Request queues a person's command. message is a steer or a question as typed, and shown
// is the same after scrubbing. An error says why the command is refused.
func (m *Machine) Request(now Stamp, agent string, kind meanwhile.CommandKind, message, shown string) error {
	m.Tick(now)
	a := m.agents[agent]
	if a == nil {
		return errors.New("no live agent has that id")
	}
	c := &command{Command: meanwhile.Command{Kind: kind, Text: shown, RequestedAt: m.wall}, Scrubbed: shown != message, message: message}
	c.InCall = a.Turn.oldest() != nil || a.Shown.Phase == meanwhile.PhaseWaitingSubagents || a.Shown.Phase == meanwhile.PhaseWaitingBackground
	if err := m.refuse(a, c); err != nil {
		return err
	}
	if message == "" && a.waiting(kind) != nil {
		return nil
	}
	waiting := 0
	for _, c := range a.Commands {
		if c.waits() {
			waiting++
		}
	}
	if message != "" && waiting >= maxCommands {
		return fmt.Errorf("%d commands already wait for that agent", maxCommands)
	}
	for len(a.Commands) >= max(maxCommands, waiting+1) {
		// A stop that is being carried out stays, since it may yet be taken back.
		i := slices.IndexFunc(a.Commands, func(c *command) bool {
			return !c.waits() && !c.awaitsAnswer() && (c.Kind != meanwhile.CommandStop || c.Kind == kind || !a.Turn.Stopping)
		})
		if i < 0 {
			break
		}
		a.Commands = slices.Delete(a.Commands, i, i+1)
	}
	a.Commands = append(a.Commands, c)
	m.setCommand(a, c, meanwhile.CommandRequested, "")
	m.touch(a)
	return nil
}

func (m *Machine) refuse(a *Agent, c *command) error {
	switch kind := c.Kind; {
	case kind != meanwhile.CommandAsk && kind != meanwhile.CommandSteer && kind != meanwhile.CommandStop:
		return errors.New("the commands are ask, steer and stop")
	case !a.live():
		return fmt.Errorf("that agent has ended (%s)", a.Outcome)
	case a.Turn.Over && c.kind() != question && (kind != meanwhile.CommandAsk || !a.active() || !a.hasAsides()):
		return errors.New("that agent's turn is over, so it reaches no boundary: type to it in its harness")
	case a.Cannot[kind] != "":
		return errors.New(a.Cannot[kind])
	case kind != meanwhile.CommandAsk:
		return nil
	case !m.enabled(a):
		return errors.New("check-ins are off; `meanwhile checkins on` switches them on")
	case c.kind() == question && a.Turn.Stopping:
		return errors.New("that agent is being stopped")
	case a.hasAsides():
		return nil
	case c.kind() == question:
		return errors.New("a question goes as an aside, and " + a.whyNoAside())
	}
	switch m.neverAsked(a) {
	case noAside:
		return errors.New(`checkins.via is "aside", and ` + a.whyNoAside())
	case noResume:
		return errors.New("that agent's harness cannot resume it if it answers with text alone, so it is never asked (no-resume)")
	case turnLimit:
		return errors.New("that agent has too few turns left to spend one on a check-in (turn-limit)")
	}
	return nil
}

func (a *Agent) whyNoAside() string {
	switch {
	case a.Asides == nil:
		return "that agent's harness has no way to make one"
	case !*a.Asides:
		return "the part of meanwhile that makes them is not running in that agent's harness; `meanwhile doctor` says why"
	}
	return `checkins.via is "reminder"`
}

func (a *Agent) waiting(kind meanwhile.CommandKind) *command {
	for _, c := range a.Commands {
		if c.kind() == kind && c.waits() {
			return c
		}
	}
	return nil
}

func (m *Machine) setCommand(a *Agent, c *command, state meanwhile.CommandState, reason string) {
	c.State, c.Reason, c.SettledAt = state, reason, m.wall
	if c.waits() {
		c.SettledAt = time.Time{}
	}
	recorded := c.Command
	m.record(a, history.Entry{Kind: history.Command, Command: &recorded})
}

func (m *Machine) deliver(a *Agent, c *command, e *event.Event) {
	c.By = e.Carrier()
	m.setCommand(a, c, meanwhile.CommandDelivered, "")
}

// expire gives up the waiting commands of the given kinds.
func (m *Machine) expire(a *Agent, reason string, kinds ...meanwhile.CommandKind) {
	for _, c := range a.Commands {
		if c.waits() && slices.Contains(kinds, c.kind()) {
			m.setCommand(a, c, meanwhile.CommandExpired, reason)
		}
	}
}

// requestAgain makes a command wait once more, unless a restart has lost its message.
func (m *Machine) requestAgain(a *Agent, c *command) {
	if c.Scrubbed && c.message == "" {
		m.setCommand(a, c, meanwhile.CommandExpired, "restart")
	} else {
		m.setCommand(a, c, meanwhile.CommandRequested, "")
	}
}

// restoreCommands follows a restart, which loses each steer's message. One
// that scrubbing had changed is not passed off as the user's words.
func (m *Machine) restoreCommands(a *Agent) {
	for _, c := range a.Commands {
		if !c.Scrubbed {
			c.message = c.Text
		} else if c.waits() {
			m.setCommand(a, c, meanwhile.CommandExpired, "restart")
			m.markDirty(a)
		}
	}
}

func (m *Machine) takeStop(a *Agent, e *event.Event) []meanwhile.Directive {
	c := a.waiting(meanwhile.CommandStop)
	if c == nil || e.Late || e.Inferred && !a.runsUnder(e) {
		return nil
	}
	m.deliver(a, c, e)
	m.closeCycle(a, "stopped")
	a.Turn.Stopping = true
	// A harness may report a stopped child as completed, with its last words for a result.
	if p := m.agents[a.Parent]; p != nil {
		m.notify(p, notice{Text: checkin.StoppedNote(a.displayName(), a.Label)})
	}
	return []meanwhile.Directive{{Kind: meanwhile.DirectiveStop, Text: checkin.StopText}}
}

func (m *Machine) takeSteers(a *Agent, e *event.Event) (directives []meanwhile.Directive) {
	for _, c := range a.Commands {
		if c.Kind == meanwhile.CommandSteer && c.waits() && !e.Late && e.Withhold != compactionNear {
			m.deliver(a, c, e)
			directives = append(directives, meanwhile.Directive{Kind: meanwhile.DirectiveSteer, Text: checkin.SteerPrefix + c.message})
		}
	}
	return directives
}
