package claude

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// toolPrefix begins the names under which the plugin's MCP tools appear.
	toolPrefix   = "mcp__plugin_meanwhile_meanwhile__"
	handbackTool = "SubagentHandback"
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

func (c *hookCall) preToolUse() {
	tool, input := c.payload.Str("tool_name"), c.payload["tool_input"]
	switch {
	case ownTool(tool) != "":
		c.allow = true
		c.ownCall(c.payload)
	case tool == handbackTool && c.child:
		// Should the harness refuse it, the child's next call revives it.
		c.push(c.recent().answers(c.agent, c.reader())...)
		c.add(meanwhile.KindEnd)
	default:
		e := c.toolEvent(meanwhile.KindToolStart, c.payload)
		e.Digest, e.Revive = c.inputDigest(c.payload), c.child
		if spawns(tool) {
			e.Spawn = &event.Spawn{
				Name:     cmp.Or(input.Get("subagent_type").Str, "general-purpose"),
				Label:    input.Get("description").Str,
				Dispatch: event.ReadDispatch(input.Get("prompt").Str),
			}
		}
	}
}

// ownCall reads a call to one of meanwhile's tools. Its MCP server cannot,
// because it is not told which agent is calling.
func (c *hookCall) ownCall(call harness.Object) {
	if ownTool(call.Str("tool_name")) == harness.StepTool {
		c.stepCall(call)
		return
	}
	reading := c.reader().Fields(harness.Report(call["tool_input"]))
	e := c.add(meanwhile.KindReport)
	e.EventID, e.Reading = harness.EventID(e.Kind, call.Str("tool_use_id")), &reading
}

func (c *hookCall) toolEvent(kind meanwhile.Kind, call harness.Object) *event.Event {
	e := c.add(kind)
	e.Call, e.Tool = call.Str("tool_use_id"), call.Str("tool_name")
	e.EventID = harness.EventID(kind, e.Call)
	return e
}

func (c *hookCall) inputDigest(call harness.Object) string {
	return c.env.Digest(harness.Subject(call["tool_input"], call.Str("tool_name") == "Bash"))
}

func (c *hookCall) postToolUse() {
	tool, response := c.payload.Str("tool_name"), c.payload["tool_response"]
	if ownTool(tool) != "" || tool == handbackTool {
		return
	}
	if spawns(tool) {
		c.spawned(response)
	}
	if response.Exists() {
		c.todos(tool, c.payload["tool_input"], response)
	}
	e := c.toolEvent(meanwhile.KindToolEnd, c.payload)
	e.Digest = c.env.Digest(cmp.Or(response.Raw, c.payload["error"].Raw))
	e.Failed = c.payload.Str("hook_event_name") == "PostToolUseFailure" && !c.payload["is_interrupt"].Bool()
}

// spawned reads the result of an Agent call, which comes when a blocking
// child has ended, or when a background one is launched: possibly before its start.
func (c *hookCall) spawned(response gjson.Result) {
	id, input := response.Get("agentId").Str, c.payload["tool_input"]
	if id == "" {
		return
	}
	launched := response.Get("status").Str == "async_launched"
	e := event.New(id, event.KindDescribe)
	e.Parent, e.Background, e.Label = c.agent, launched, input.Get("description").Str
	e.Name, e.Inferred = input.Get("subagent_type").Str, !launched
	e.Dispatch = event.ReadDispatch(input.Get("prompt").Str)
	c.push(e)
	if response.Get("status").Str == "completed" {
		c.push(harness.PresumedEnd(id, meanwhile.StateDone))
	}
}

func (c *hookCall) permissionRequest() {
	e := c.add(meanwhile.KindInputNeeded)
	// The payload has no call id, so the input stands in for it.
	e.Reason, e.Digest = "permission", c.inputDigest(c.payload)
	if c.payload.Str("tool_name") == "AskUserQuestion" {
		e.Reason = "question"
	}
}

func (c *hookCall) postToolBatch() {
	var ids []string
	for _, raw := range c.payload["tool_calls"].Array() {
		call := harness.Members(raw)
		tool := call.Str("tool_name")
		if tool == handbackTool && c.child {
			c.events = nil
			return // no model call follows
		}
		// An agent that lacks the tool gets no PreToolUse for trying it.
		if ownTool(tool) != "" {
			c.ownCall(call)
		} else {
			c.refusedCall(call)
		}
		ids = append(ids, call.Str("tool_use_id"))
	}
	c.describeFromMeta()
	recent := c.recent()
	c.push(recent.answers(c.agent, c.reader())...)

	e := c.add(meanwhile.KindBoundary)
	e.EventID, e.RequestFollows = harness.EventID(e.Kind, strings.Join(ids, ",")), true
	e.Channel, e.Withhold = c.howToAsk(recent)
}

// refusedCall makes up for the hooks that a denied, unknown or invalid call
// does not get. Any that it did get have the same event ids, and count first.
func (c *hookCall) refusedCall(call harness.Object) {
	response := call.Str("tool_response")
	for _, opening := range []string{"<tool_use_error>", "Permission for this", "Permission to use", "PreToolUse:"} {
		if strings.HasPrefix(response, opening) {
			c.toolEvent(meanwhile.KindToolStart, call).Digest = c.inputDigest(call)
			e := c.toolEvent(meanwhile.KindToolEnd, call)
			e.Digest, e.Failed = c.env.Digest(response), true
		}
	}
}

// howToAsk has no need to watch for compaction: the harness carries a reminder across it.
func (c *hookCall) howToAsk(recent recent) (channel meanwhile.Channel, withhold string) {
	hasTool := c.offered(harness.ReportTool) && c.readBrief().limits.allows(toolPrefix+harness.ReportTool)
	// In auto mode the harness answers a child's text-only reply by ordering
	// it to hand back, whatever a hook says, so text is not safe to ask for.
	textIsSafe := !c.child || !c.autoMode()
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

// offered reports whether the session has one of meanwhile's tools. Hooks
// from outside the plugin cannot tell, and take it that it has.
func (c *hookCall) offered(tool string) bool {
	return c.env.Getenv("CLAUDE_PLUGIN_ROOT") == "" || harness.Offered(c.env.Home, c.session.PID, tool)
}
