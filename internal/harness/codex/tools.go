package codex

import (
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const waitTool = "wait_agent"

// tool returns the call's tool without the namespace that Codex glues to its
// own, the agent tools of either generation among them.
func (c *hookCall) tool() string {
	tool := c.payload.Str("tool_name")
	for _, namespace := range []string{"collaboration", "multi_agent_v1", "clock"} {
		tool = strings.TrimPrefix(tool, namespace)
	}
	return tool
}

func (c *hookCall) toolEvent(kind meanwhile.Kind) *event.Event {
	e := c.add(kind)
	e.Call, e.Tool = c.payload.Str("tool_use_id"), c.tool()
	e.EventID = harness.EventID(kind, e.Call)
	return e
}

func (c *hookCall) inputDigest() string {
	return c.env.Digest(harness.Subject(c.payload["tool_input"], c.tool() == "Bash"))
}

func (c *hookCall) preToolUse() {
	c.ledger.openCall(c.payload.Str("tool_use_id"))
	e := c.toolEvent(meanwhile.KindToolStart)
	if c.tool() == waitTool {
		// No digest: it times out and is called again, which is no loop.
		e.Waits = true
		return
	}
	e.Digest = c.inputDigest()
	if c.tool() == "request_user_input" {
		e = c.add(meanwhile.KindInputNeeded)
		e.Reason, e.Call = "question", c.payload.Str("tool_use_id")
	}
}

// poll shows a wait for a command that outlived its call, as any does after
// 30 seconds. Such a wait has no hook, and the next request closes it.
func (c *hookCall) poll() {
	for l := range lastLines(c.transcript) {
		if l.kind() != "response_item" {
			continue
		}
		item := harness.Members(l.Get("payload"))
		if !strings.HasSuffix(item.Str("type"), "_call") {
			return
		}
		tool := map[string]string{"write_stdin": "Bash", "wait": "exec"}[item.Str("name")]
		if item.Str("name") == "exec" && strings.Contains(item.Str("input"), "tools.write_stdin(") {
			tool = "Bash"
		}
		if tool != "" && item.Str("namespace") == "" {
			e := c.add(meanwhile.KindToolStart)
			e.Call, e.Tool, e.EventID = item.Str("call_id"), tool, harness.EventID(e.Kind, item.Str("call_id"))
			return
		}
	}
}

func (c *hookCall) permissionRequest() {
	e := c.add(meanwhile.KindInputNeeded)
	// The payload has no call id, so the input stands in for it.
	e.Reason, e.Digest = "permission", c.inputDigest()
}

func (c *hookCall) postToolUse() {
	call, recent := c.payload.Str("tool_use_id"), c.recent()
	c.hear(recent)
	switch c.tool() {
	case "update_plan":
		c.plan()
	case waitTool:
		// A child that fails has no hook, and its parent must not seem to wait on.
		for _, failed := range c.ledger.failures() {
			c.events = append(c.events, endingOf(failed)...)
		}
	}
	e := c.toolEvent(meanwhile.KindToolEnd)
	e.Failed = recent.failed[call]
	if c.tool() != waitTool {
		e.Digest = c.env.Digest(c.payload["tool_response"].Raw)
	}

	// This is the only hook that can add to the next request, and none marks the
	// end of a batch. So each call that leaves no other open counts as a
	// boundary, until one has carried a reminder that the model has yet to see.
	if othersOpen := c.ledger.closeCall(call); othersOpen || c.ledger.remindedIn(c.ledger.round().Request) {
		return
	}
	e = c.add(meanwhile.KindBoundary)
	e.EventID, e.Channel = harness.EventID(e.Kind, call), meanwhile.ChannelText
	if recent.nearlyFull() {
		e.Withhold = "compaction-near"
	}
}

func (c *hookCall) plan() {
	if list := harness.Todos(c.payload["tool_input"].Get("plan"), "step"); len(list) > 0 {
		e := c.add(meanwhile.KindStep)
		e.EventID, e.Steps = harness.EventID(e.Kind, c.payload.Str("tool_use_id")), list
	}
}
