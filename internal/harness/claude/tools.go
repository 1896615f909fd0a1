package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// toolPrefix begins the names under which the plugin's MCP tools appear.
	toolPrefix   = "mcp__plugin_meanwhile_meanwhile__"
	handbackTool = "SubagentHandback"
	// compactionMargin, in tokens, is a little more than the harness keeps free.
	compactionMargin = 45_000
)

// ownTool returns the short name of one of meanwhile's tools, or "". The
// match is exact, because these calls are the only ones that a hook allows.
func ownTool(tool string) string {
	for _, prefix := range []string{toolPrefix, "mcp__meanwhile__"} {
		if short, ok := strings.CutPrefix(tool, prefix); ok && (short == harness.ReportTool || short == harness.StepTool) {
			return short
		}
	}
	return ""
}

func spawns(tool string) bool { return tool == "Agent" || tool == "Task" }

func toolCall(p harness.Object) harness.ToolCall {
	tool, input := p.Str("tool_name"), p["tool_input"]
	call := harness.ToolCall{ID: p.Str("tool_use_id"), Tool: tool, Input: input, Shell: tool == "Bash"}
	// Only of these is it known that the fields mean that.
	switch tool {
	case "Bash", "PowerShell", "Monitor", "Agent", "Task":
		call.Description = input.Get("description").Str
	case "Read", "Edit", "Write", "NotebookEdit":
		call.Path = cmp.Or(input.Get("file_path").Str, input.Get("notebook_path").Str)
	}
	return call
}

func (c *hookCall) preToolUse() {
	switch call := toolCall(c.payload); {
	case c.ownCall(call):
		c.allow = true
	case call.Tool == handbackTool && c.child:
		c.hear(c.recent())
		c.finishing(call.Input.Get("message").Str, meanwhile.KindEnd)
	default:
		e := c.CallStarts(call)
		call.Shell = call.Shell || call.Tool == "Monitor"
		e.Tie = c.Tie(call, shell(), "")
		if spawns(call.Tool) {
			e.Spawn = &event.Spawn{
				Name:     cmp.Or(call.Input.Get("subagent_type").Str, "general-purpose"),
				Label:    call.Input.Get("description").Str,
				Dispatch: event.ReadDispatch(call.Input.Get("prompt").Str),
			}
		}
	}
}

// ownCall reports whether a call is to one of meanwhile's tools, and adds it if so.
func (c *hookCall) ownCall(call harness.ToolCall) bool {
	call.Tool = ownTool(call.Tool)
	if call.Tool != "" {
		c.OwnCall(call)
	}
	return call.Tool != ""
}

func (c *hookCall) postToolUse() {
	call, response := toolCall(c.payload), c.payload["tool_response"]
	if ownTool(call.Tool) != "" || call.Tool == handbackTool || cancelled(c.payload.Str("error")) {
		return
	}
	if spawns(call.Tool) {
		c.spawned(call.Input, response)
	}
	if response.Exists() {
		c.todos(call, response)
	}
	failed := c.payload.Str("hook_event_name") == "PostToolUseFailure" && !c.payload["is_interrupt"].Bool()
	e := c.CallEnds(call, cmp.Or(response.Raw, c.payload["error"].Raw), failed)
	e.Leaves = leftRunning(call, response)
	editOf(call, response).AddTo(e)
	if call.Tool == "TaskStop" {
		notice{response.Get("task_id").Str, meanwhile.StateCancelled}.add(c.Builder, time.Time{}, c.agent)
	}
}

// cancelled reports whether a call was given up because of another, and so neither failed nor succeeded.
func cancelled(response string) bool {
	response = strings.TrimPrefix(response, "<tool_use_error>")
	return slices.ContainsFunc([]string{"Cancelled: ", "Sibling tool call errored", "Error: Streaming fallback"}, func(opening string) bool {
		return strings.HasPrefix(response, opening)
	})
}

// spawned reads the result of an Agent call, which comes when a blocking
// child has ended, or when a background one is launched: possibly before its start.
func (c *hookCall) spawned(input, response gjson.Result) {
	id := response.Get("agentId").Str
	if id == "" {
		return
	}
	launched := response.Get("status").Str == "async_launched"
	e := c.Other(id).Add(event.KindDescribe)
	e.Parent, e.Background, e.Label = c.agent, launched, input.Get("description").Str
	e.Name, e.Inferred = input.Get("subagent_type").Str, !launched
	e.Dispatch = event.ReadDispatch(input.Get("prompt").Str)
	if response.Get("status").Str == "completed" {
		c.Other(id).Ends(meanwhile.StateDone)
	}
}

func (c *hookCall) postToolBatch() {
	batch := c.payload["tool_calls"]
	if c.child && slices.ContainsFunc(batch.Get("#.tool_name").Array(), func(tool gjson.Result) bool { return tool.Str == handbackTool || tool.Str == structuredTool }) {
		return // no model call follows, unless it was refused
	}
	var ids, ran []string
	worked := false
	for _, raw := range batch.Array() {
		if c.Full() {
			return
		}
		members := harness.Members(raw)
		call := toolCall(members)
		// An agent that lacks our tool gets no PreToolUse for trying it.
		if !c.ownCall(call) {
			worked = true
			// A cancelled call gets no end, but its start may be on its way.
			if !c.refusedCall(call, members.Str("tool_response")) {
				ran = append(ran, call.ID)
			}
		}
		ids = append(ids, call.ID)
	}
	c.describeFromMeta()
	recent := c.recent()
	c.hear(recent)

	e := c.Once(meanwhile.KindBoundary, strings.Join(ids, ","))
	e.RequestFollows, e.OwnCallsOnly, e.Awaits = true, !worked, ran
	e.Channel, e.Withhold = c.howToAsk(recent)
	if window := c.payload["context_window"].Get("context_window_size").Int(); window > 0 && len(recent.replies) > 0 {
		e.NearCompaction = recent.replies[len(recent.replies)-1].usage().Input > window-compactionMargin
	}
}

// refusedCall reports whether a call was denied, unknown or invalid, and makes up for the
// hooks that such a one does not get. Any that it did get have the same event ids.
func (c *hookCall) refusedCall(call harness.ToolCall, response string) bool {
	for _, opening := range []string{"<tool_use_error>", "Permission for this", "Permission to use", "PreToolUse:"} {
		if strings.HasPrefix(response, opening) && !cancelled(response) {
			c.CallStarts(call)
			c.CallEnds(call, response, true)
			return true
		}
	}
	return false
}

// howToAsk has no need to watch for compaction: the harness carries a reminder across it.
func (c *hookCall) howToAsk(recent recent) (channel meanwhile.Channel, withhold string) {
	hasTool, textIsSafe := c.hasReportTool(c.brief().limits), !c.returnsByCall()
	switch {
	case !hasTool && !textIsSafe:
		return "", "no-resume"
	case !hasTool:
		channel = meanwhile.ChannelText
	case !textIsSafe:
		channel = meanwhile.ChannelTool
	}
	if recent.harnessReminded {
		withhold = "harness-reminded"
	}
	return channel, withhold
}

// returnsByCall reports whether the agent must give its result in a call. The
// harness then answers a text-only reply by ordering that call at once, whatever a hook says.
func (c *hookCall) returnsByCall() bool {
	if c.payload.Str("agent_type") == workflowAgent || inWorkflow(c.transcript()) {
		return c.brief().structured || !c.brief().asked
	}
	return c.child && c.autoMode()
}

func (c *hookCall) hasReportTool(limits toolLimits) bool {
	return c.offered(harness.ReportTool) && limits.allows(toolPrefix+harness.ReportTool)
}

// offered reports whether the session has one of meanwhile's tools. Hooks
// from outside the plugin cannot tell, and take it that it has.
func (c *hookCall) offered(tool string) bool {
	return c.env.Getenv("CLAUDE_PLUGIN_ROOT") == "" || harness.Offered(c.env.Home, c.session.PID, tool)
}
