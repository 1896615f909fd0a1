package core

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Stoppable is a call that a person may stop, if its processes can be found.
type Stoppable struct {
	Call, Tool, About string
	Since             time.Time
	Background        bool
}

// CallToStop returns an agent's call with the given key. Without a key it takes
// the oldest that is known to be inactive, or else the oldest. An error says why there is none.
func (m *Machine) CallToStop(agent, key string) (Stoppable, error) {
	a := m.agents[agent]
	if a == nil || !a.live() {
		return Stoppable{}, errors.New("that agent has ended")
	}
	// The server of an agent that is between two calls is not what a person means.
	calls := slices.DeleteFunc(a.running(), func(c *call) bool { return key != "" && c.key() != key || key == "" && !a.waitsFor(c) && !a.Turn.Over })
	switch {
	case len(calls) == 0 && key != "":
		return Stoppable{}, errors.New("that call is over")
	case len(calls) == 0:
		return Stoppable{}, errors.New("that agent is not running a command")
	}
	c := calls[max(0, slices.IndexFunc(calls, func(c *call) bool {
		s := a.longSignal(c)
		return s != nil && s.Process == meanwhile.ProcessInactive
	}))]
	switch input := a.Turn.Input; {
	case input != nil && input.Call != "" && input.Call == c.ID:
		return Stoppable{}, errors.New("that call has not started: it waits for your answer in the harness")
	case c.Tie == nil || a.PID == 0:
		return Stoppable{}, fmt.Errorf("nothing ties that agent's call (%s) to processes of its own", c.Tool)
	}
	return Stoppable{c.key(), c.Tool, c.About, m.wallOf(c.Since), a.inBackground(c)}, nil
}

// CallStopped records that a person has had a call's processes ended. The harness tells of the call's own end.
func (m *Machine) CallStopped(now Stamp, agent, what string) {
	m.Tick(now)
	if a := m.agents[agent]; a != nil {
		m.record(a, history.Entry{Kind: history.Command, Command: &meanwhile.Command{
			Kind: meanwhile.CommandStopCall, State: meanwhile.CommandDelivered, Text: what, RequestedAt: m.wall, SettledAt: m.wall,
		}})
		m.markDirty(a)
	}
}
