package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
)

// maxBackgroundCalls bounds an agent's; later ones are not tracked.
const maxBackgroundCalls = 32

// spawnSlack is how long after its call has returned a background command may still be starting.
const spawnSlack = 500 * time.Millisecond

// waitsForBackground reports whether a is a subagent that its harness will wake
// when a command ends. A main agent is just idle: its server may run for ever.
func (a *Agent) waitsForBackground() bool {
	return a.Parent != "" && len(a.BackgroundCalls) > 0 && (a.attempting() || a.Turn.Over)
}

// leaveRunning follows the end of a call whose command runs on under the given id.
func (m *Machine) leaveRunning(a *Agent, c *call, id string) {
	if len(a.BackgroundCalls) < maxBackgroundCalls && !slices.Contains(a.Turn.Ended, id) {
		a.BackgroundCalls = append(a.BackgroundCalls, &call{
			ID: id, Tool: c.Tool, About: c.About, Input: c.Input, Since: c.Since, StartedAt: c.StartedAt, SharedAt: cmp.Or(c.SharedAt, m.wall.Add(spawnSlack)),
			Tie: c.Tie, OutputAt: c.OutputAt, lastLine: c.lastLine,
		})
	}
}

func (a *Agent) backgroundEnd(id string) {
	i := slices.IndexFunc(a.BackgroundCalls, func(c *call) bool { return c.ID == id })
	if i < 0 {
		a.Turn.Ended = append(a.Turn.Ended[max(0, len(a.Turn.Ended)-maxCalls):], id) // it may have overtaken its call's end
		return
	}
	a.BackgroundCalls = slices.Delete(a.BackgroundCalls, i, i+1)
}

// checkBackground ends the commands that the harness no longer lists.
func (a *Agent) checkBackground(stillRunning []string) {
	if stillRunning != nil {
		a.BackgroundCalls = slices.DeleteFunc(a.BackgroundCalls, func(c *call) bool { return !slices.Contains(stillRunning, c.ID) })
	}
}

// awaited returns the call whose processes a waits for, or nil.
func (a *Agent) awaited() *call {
	switch a.Shown.Phase {
	case meanwhile.PhaseTool:
		return a.Turn.first((*call).working)
	case meanwhile.PhaseWaitingBackground:
		return a.BackgroundCalls[0]
	}
	return nil
}
