package claude

import (
	"fmt"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func (c *hookCall) stop() {
	for _, task := range c.payload["background_tasks"].Array() {
		if task.Get("type").Str == "subagent" && task.Get("status").Str == "running" {
			e := c.Other(task.Get("id").Str).Add(event.KindDescribe)
			e.Background, e.Label = true, task.Get("description").Str
		}
	}
	c.finishing(c.payload.Str("last_assistant_message"), meanwhile.KindIdle)
}

func (c *hookCall) subagentStop() {
	if c.child {
		c.describeFromMeta()
		c.hear(c.recent())
		c.finishing(c.payload.Str("last_assistant_message"), meanwhile.KindEnd)
	}
}

// finishing adds an attempt to stop. A user's hook may send the agent back, and
// so does the harness if a child owes it a call that returns the result.
func (c *hookCall) finishing(text string, then meanwhile.Kind) {
	pending := c.endingWillShow()
	e := c.Finishing("", harness.Message{Text: text})
	e.RequestFollows, e.Then, e.Pending = true, then, pending
	if tasks := c.payload["background_tasks"]; tasks.IsArray() {
		e.StillRunning = []string{}
		for _, id := range tasks.Get(`#(status=="running")#.id`).Array() {
			e.StillRunning = append(e.StillRunning, id.Str)
		}
	}
}

// endingWillShow reports whether the harness keeps the files that confirm this agent's ending.
func (c *hookCall) endingWillShow() bool {
	if readStatus(c.env, c.session).since.IsZero() {
		return false
	}
	m, written := readMeta(c.transcript())
	return !written || m.ToolUseID != "" || m.InWorkflow
}

func (c *hookCall) stopFailure() {
	failure := &meanwhile.RetryError{Code: strings.TrimSuffix(c.payload.Str("error"), "_error")}
	_, _ = fmt.Sscanf(c.payload.Str("last_assistant_message"), "API Error: %d", &failure.ProviderStatus) // not every failure has one
	if failure.Code == "unknown" {
		failure.Code = ""
	}
	c.Ends(meanwhile.StateFailed).Error = failure
}
