package codex

import (
	"encoding/json"
	"slices"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// callVariable holds a call's id in the environment of its command.
const callVariable = "CODEX_TOOL_CALL_ID"

func shell() harness.Shell { return harness.Shell{Shape: event.Shape{Variable: callVariable}} }

// command is the process of a call that has returned while it ran.
type command struct {
	Call  string `json:"call"`
	PID   int    `json:"pid"`
	Start int64  `json:"start"`
}

func (c command) gone() bool { return !proc.Alive(c.PID, c.Start) }

// leaveRunning ends the open calls whose commands run on, now that the agent has
// moved on. Such a call has no hook for its end, but neither has one that was
// refused, and the transcript need not tell them apart. Its process does.
func (c *hookCall) leaveRunning() {
	var open []string
	for _, entry := range c.ledger.batch().All(callEntry) {
		if id := entry.Get(); id != "" {
			open = append(open, id)
		}
	}
	if len(open) == 0 || c.session.PID == 0 {
		return
	}
	for _, child := range proc.Descendants(c.session.PID) {
		id := harness.Getenv(proc.Environ(child.PID))(callVariable)
		if !slices.Contains(open, id) {
			continue
		}
		start, _ := proc.Start(child.PID)
		data, _ := json.Marshal(command{id, child.PID, start}) // plain values always encode
		// Without its entry, nothing would ever end it.
		if c.ledger.agent.At(leftEntry, id).Put(string(data)) == nil {
			e := c.CallEnds(harness.ToolCall{ID: id, Tool: "Bash"}, "", false)
			e.Leaves, e.Digest = id, "" // it has no result to compare
		}
	}
}

// endCommands adds the ends of those of the agent's commands that are over.
func (l ledger) endCommands(agent harness.Builder, over func(command) bool) {
	for _, entry := range l.agent.All(leftEntry) {
		var left command
		if json.Unmarshal([]byte(entry.Get()), &left) == nil && over(left) && entry.Take() {
			agent.Add(event.KindBackgroundEnd).Call = left.Call
		}
	}
}
