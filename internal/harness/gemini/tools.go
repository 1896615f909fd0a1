package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// placed is an open call and its agent.
type placed struct {
	*agent
	call call
}

// openCalls returns every agent's open calls that lack the mark and fit.
func (c *hookCall) openCalls(lacking string, fits func(placed) bool) (found []placed) {
	for _, a := range c.agents {
		for _, call := range a.open() {
			if p := (placed{a, call}); fits(p) && !c.ledger.At(lacking, a.id, call.id).Exists() {
				found = append(found, p)
			}
		}
	}
	return found
}

// candidates returns the calls that a tool hook may be about. A tool or another
// hook may have changed the arguments, which leaves only the name to go by.
func (c *hookCall) candidates(lacking string) []placed {
	tool, input := c.payload.Str("tool_name"), c.payload["tool_input"].Raw
	named := c.openCalls(lacking, func(p placed) bool { return p.call.tool == tool })
	if exact := slices.DeleteFunc(slices.Clone(named), func(p placed) bool { return p.call.args.Raw != input }); len(exact) > 0 {
		return exact
	}
	return named
}

func oneAgent(calls []placed) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(p placed) bool { return p.agent != calls[0].agent })
}

// claimOne takes the first of the calls that no other hook has.
func (c *hookCall) claimOne(mark string, calls []placed) (placed, bool) {
	for _, p := range calls {
		if c.ledger.At(mark, p.id, p.call.id).Claim("") {
			return p, true
		}
	}
	return placed{}, false
}

// ownCall is the payload's call, for when no transcript can be read. It has no
// id, so the core pairs its start and end by the tool's name.
func (c *hookCall) ownCall() call {
	return call{tool: c.payload.Str("tool_name"), args: c.payload["tool_input"]}
}

func (c *hookCall) beforeTool() {
	if !c.main.readable {
		c.toolStart(c.main, c.ownCall())
		return
	}
	calls := c.candidates(markStarted)
	if !oneAgent(calls) {
		// Whoever this hook is about, the first call of a batch starts at once.
		calls = slices.DeleteFunc(calls, func(p placed) bool { return p.call.id != p.calls[0].id })
	}
	if p, ok := c.claimOne(markStarted, calls); ok {
		c.said(p.agent)
		c.toolStart(p.agent, p.call)
	}
}

func (c *hookCall) afterTool() {
	response := harness.Members(c.payload["tool_response"])
	result, failed := response["llmContent"], response["error"].IsObject()
	if !c.main.readable {
		c.ownCall().edit(response["returnDisplay"]).AddTo(c.toolEnd(c.main, c.ownCall(), result, failed))
		return
	}
	if c.ledger.At(markUnplaced).Take() {
		c.of(c.main).Add(meanwhile.KindInputGiven)
	}
	calls := c.candidates(markEnded)
	if !oneAgent(calls) {
		return // each is settled at its agent's next request
	}
	p, ok := c.claimOne(markEnded, calls)
	if !ok {
		return
	}
	if p.call.tool == spawnTool {
		status := "success"
		if failed {
			status = "error"
		}
		c.childReturned(p.call, outcomeOf(status, response["returnDisplay"]))
	}
	if c.ledger.At(markStarted, p.id, p.call.id).Claim("") {
		c.toolStart(p.agent, p.call) // BeforeTool could not place it
	}
	p.call.edit(response["returnDisplay"]).AddTo(c.toolEnd(p.agent, p.call, result, failed))

	// What a hook adds to a failed call's result is thrown away, and no request
	// follows a call that the user has interrupted.
	heard := !failed && !strings.Contains(opening(result.Str), "cancelled by user")
	if heard && !slices.ContainsFunc(p.calls, func(other call) bool {
		return other.tool == finishTool || !c.ledger.At(markEnded, p.id, other.id).Exists()
	}) {
		c.of(p.agent).Once(meanwhile.KindBoundary, p.reply.id()).Channel = meanwhile.ChannelText
		c.addressee = p.agent
	}
}

// opening is the part of a result where the harness, not the tool, speaks.
func opening(result string) string {
	result, _, _ = strings.Cut(result[:min(len(result), 200)], "Output:")
	return result
}

// childReturned ends the child of a call. Of twins it can tell only those that
// have handed in a result; the parent's next request settles the others.
func (c *hookCall) childReturned(spawn call, outcome meanwhile.State) {
	for _, a := range c.agents[1:] {
		switch {
		case a.task != spawn.args.Get("prompt").Str:
		case !a.twin:
			c.of(a).Ends(outcome)
		case a.finished():
			c.of(a).Add(meanwhile.KindEnd)
		}
	}
}

func (c call) native() harness.ToolCall {
	native := harness.ToolCall{ID: c.id, Tool: c.tool, Input: c.args, Shell: c.tool == shellTool}
	switch c.tool {
	case shellTool:
		native.Description = c.args.Get("description").Str
	case "read_file", "write_file", "replace": // the last one's instruction is for a model, and quotes the file
		native.Path = c.args.Get("file_path").Str
	}
	return native
}

// edit reads what the screen is given as the result of an edit tool.
func (c call) edit(display gjson.Result) harness.Edit {
	if c.tool != "write_file" && c.tool != "replace" {
		return harness.Edit{}
	}
	lines := func(how string) int { return int(display.Get("diffStat.model_" + how + "_lines").Int()) }
	return harness.Edit{Path: cmp.Or(display.Get("filePath").Str, c.native().Path), Added: lines("added"), Removed: lines("removed")}
}

func (c *hookCall) toolStart(a *agent, call call) {
	e := c.of(a).CallStarts(call.native())
	e.Tie = c.of(a).Tie(call.native(), harness.Shell{Shape: event.Shape{Before: "' EXIT\n", After: "\n)\n__code=$?"}}, "")
	if call.tool == spawnTool {
		e.Spawn = &event.Spawn{Name: call.args.Get("agent_name").Str}
	}
}

func (c *hookCall) toolEnd(a *agent, call call, result gjson.Result, failed bool) *event.Event {
	if call.tool == todoTool && !failed && call.status() != "cancelled" {
		c.of(a).Todos(call.id, call.args.Get("todos"), "description")
	}
	if call.tool == topicTool {
		field := func(key string) string { return call.args.Get(key).Str }
		c.of(a).Update(call.id, meanwhile.Report{Current: field("strategic_intent"), Why: field("title"), Found: field("summary")})
	}
	text := result.String()
	// A command's result closes with the number of its process group.
	if i := strings.LastIndex(text, "\nProcess Group PGID: "); i >= 0 && call.tool == shellTool {
		text = text[:i]
	}
	return c.of(a).CallEnds(call.native(), text, failed)
}
