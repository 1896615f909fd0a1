package harness

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// ToolCall is one call of a tool. Of its input only a keyed hash and what it is about leave the process.
type ToolCall struct {
	ID, Tool string
	Input    gjson.Result
	// Shell says that the input's "command" is what makes it the same call,
	// however the model describes it this time.
	Shell bool
	// Description is the model's, written for the user. Path is a file tool's file.
	Description, Path string
}

func (b Builder) digest(c ToolCall) string {
	if c.Shell {
		return b.env.Digest(c.Input.Get("command").Raw)
	}
	return b.env.Digest(c.Input.Raw)
}

// CallStarts adds the start of a call.
func (b Builder) CallStarts(c ToolCall) *event.Event {
	e := b.Once(meanwhile.KindToolStart, c.ID)
	e.Call, e.Tool, e.About = c.ID, c.Tool, b.about(c)
	if c.Input.Exists() {
		e.Digest = b.digest(c)
	}
	return e
}

// CallEnds adds the end of a call.
func (b Builder) CallEnds(c ToolCall, result string, failed bool) *event.Event {
	e := b.Once(meanwhile.KindToolEnd, c.ID)
	e.Call, e.Tool, e.Digest, e.Failed = c.ID, c.Tool, b.env.Digest(result), failed
	return e
}

// Wrote adds that a running call has written. tail is the last whole lines of its output, or "".
func (b Builder) Wrote(call, tail string) {
	e := b.Add(event.KindOutput)
	e.Call = call
	if len(tail) <= maxText {
		e.LastLine = event.LastLine(tail, b.reader().Scrubber)
	}
}

// Asks adds a wait for the user about a call. Where a harness gives no id, the input stands in for it.
func (b Builder) Asks(reason string, c ToolCall) {
	e := b.Add(meanwhile.KindInputNeeded)
	e.Reason, e.Call = reason, c.ID
	if c.Shell {
		e.Command = Clip(c.Input.Get("command").Str)
	}
	if c.ID == "" && c.Input.Exists() {
		e.Digest = b.digest(c)
	}
}

// OwnCall adds a call to ReportTool or StepTool. Their MCP server cannot,
// because it is not told which agent is calling. A field of the wrong type
// stays empty.
func (b Builder) OwnCall(c ToolCall) {
	if c.Tool == ReportTool {
		field := func(key string) string { return c.Input.Get(key).Str }
		reading := b.readReport(meanwhile.Report{Current: field("current"), Why: field("why"), Found: field("found"), Next: field("next")})
		b.Once(meanwhile.KindReport, c.ID).Reading = &reading
		return
	}
	var action meanwhile.StepAction
	_ = json.Unmarshal([]byte(c.Input.Raw), &action)
	if step := c.Input.Get("step"); step.Type == gjson.Number {
		action.Step = step.Raw
	}
	b.Once(meanwhile.KindStep, c.ID).Action = &action
}

// Todos adds the whole list of a harness's todo tool, whose items have their text under key.
func (b Builder) Todos(id string, list gjson.Result, key string) {
	var steps []meanwhile.Step
	for _, todo := range list.Array() {
		steps = append(steps, meanwhile.Step{Name: todo.Get(key).Str, Status: todoStatus(todo)})
	}
	if len(steps) > 0 {
		b.Once(meanwhile.KindStep, id).Steps = steps
	}
}

// Todo adds a change to the one item of a todo list that has the id item.
func (b Builder) Todo(id, item string, todo gjson.Result, key string) {
	e := b.Once(meanwhile.KindStep, id)
	e.Steps, e.SomeSteps = []meanwhile.Step{{ID: item, Name: todo.Get(key).Str, Status: todoStatus(todo)}}, true
}

// todoStatus returns an item's status as a status file spells it, or "".
func todoStatus(todo gjson.Result) string {
	return map[string]string{
		"pending": "PENDING", "in_progress": "IN_PROGRESS", "completed": "COMPLETE", "cancelled": "SKIPPED",
	}[todo.Get("status").Str]
}
