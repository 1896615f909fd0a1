package codex

import (
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const waitTool = "wait_agent"

// call leaves out the namespace that Codex glues to its own tools, the agent
// tools of either generation among them.
func (c *hookCall) call() harness.ToolCall {
	tool := c.payload.Str("tool_name")
	for _, namespace := range []string{"collaboration", "multi_agent_v1", "clock"} {
		tool = strings.TrimPrefix(tool, namespace)
	}
	call := harness.ToolCall{ID: c.payload.Str("tool_use_id"), Tool: tool, Shell: tool == "Bash"}
	// A wait has no input to compare: it times out and is called again, which is no loop.
	if tool != waitTool {
		call.Input = c.payload["tool_input"]
	}
	return call
}

func (c *hookCall) preToolUse() {
	call := c.call()
	var command string
	if call.Shell {
		command = call.ID
	}
	if edits := c.edits(); len(edits) > 0 {
		call.Path = edits[0].Path
	}
	c.ledger.batch().At(callEntry, call.ID).Claim(command)
	e := c.CallStarts(call)
	e.Waits, e.Tie = call.Tool == waitTool, c.Tie(call, shell(), call.ID)
	if call.Tool == "request_user_input" {
		c.Asks("question", call)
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
			c.CallStarts(harness.ToolCall{ID: item.Str("call_id"), Tool: tool})
			return
		}
	}
}

// permissionRequest is sent alike whether a person or a reviewer model is asked.
func (c *hookCall) permissionRequest() {
	call := c.call()
	// Each of Codex's apps may have a reviewer of its own, which the transcript does not name.
	if strings.HasPrefix(call.Tool, "mcp__codex_apps__") || !reviewedByModel(c.transcript) {
		c.Asks("permission", call)
	}
}

func (c *hookCall) postToolUse() {
	call, recent := c.call(), c.recent()
	c.hear(recent)
	switch call.Tool {
	case "update_plan":
		c.Todos(call.ID, call.Input.Get("plan"), "step")
	case waitTool:
		c.confirmEndings()
	}
	response := c.payload["tool_response"]
	end := c.CallEnds(call, response.Raw, recent.failed[call.ID])
	if call.Tool == patchTool && strings.Contains(response.Str, patchApplied) {
		for _, edit := range c.edits() {
			edit.AddTo(end)
		}
	}
	// A command that is only a patch is handed to that tool, and gets no end of its own.
	if outer := c.payload.Str("parent_tool_use_id"); outer != "" && call.Tool == patchTool && c.ledger.batch().At(callEntry, outer).Take() {
		c.CallEnds(harness.ToolCall{ID: outer, Tool: "Bash"}, response.Raw, recent.failed[outer])
	}

	// This is the only hook that can add to the next request, and none marks the
	// end of a batch. So each call that leaves no other open counts as a
	// boundary. Of two that end at once, at least one finds that none is.
	c.ledger.batch().At(callEntry, call.ID).Take()
	if len(c.ledger.batch().All(callEntry)) > 0 {
		return
	}
	e := c.Once(meanwhile.KindBoundary, call.ID)
	// Unless no request has been heard of: the user trusts each hook apart.
	e.Channel, e.Early = meanwhile.ChannelText, c.ledger.round().Request != ""
	if recent.nearlyFull() {
		e.Withhold = "compaction-near"
	}
}

// confirmEndings does not leave it to the follower to end the children that a
// wait has returned for, or their parent would go on before they were done.
func (c *hookCall) confirmEndings() {
	for _, other := range c.ledger.doubted() {
		r := other.round()
		if r.Agent == c.session.Root {
			continue
		}
		if outcome := outcomeOf(r); outcome != "" {
			other.doubt().Take()
			c.Other(r.Agent).Ends(outcome)
		}
	}
}
