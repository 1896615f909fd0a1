package claude

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/native"
)

func hasStepTables(env harness.Env, s harness.Session) bool {
	for def := range allDefinitions(env, s) {
		if plan := event.ReadPlan(def.Prompt, ""); len(plan.Modes) > 0 && !plan.ByHand {
			return true
		}
	}
	return false
}

// start adds the start of a run, with what the agent's definition says of it.
func (c *hookCall) start() *event.Event {
	var def definition
	if agentType := c.payload.Str("agent_type"); agentType != "" {
		def = findDefinition(c.env, c.session, agentType)
	}
	channel := meanwhile.ChannelText
	if c.offered(harness.StepTool) && def.Limits.allows(toolPrefix+harness.StepTool) {
		channel = meanwhile.ChannelTool
	}
	e := c.add(meanwhile.KindStart)
	e.Plan, e.RequestFollows = event.ReadPlan(def.Prompt, channel), true
	if c.child {
		e.TurnLimit, e.Interrupt = def.MaxTurns, "press Esc in Claude Code, or use /tasks for a background agent"
	} else {
		// No hook would follow the stop, so the turn's end could not be seen.
		e.Cannot = map[meanwhile.CommandKind]string{meanwhile.CommandStop: "Claude Code lets only its subagents be stopped from outside; press Esc there"}
	}
	return e
}

func (c *hookCall) stepCall(call native.Object) {
	e := c.add(meanwhile.KindStep)
	e.EventID, e.Action = native.EventID(e.Kind, call.Str("tool_use_id")), native.StepAction(call["tool_input"])
}

// todos follows the harness's two generations of todo tools.
func (c *hookCall) todos(tool string, input, response gjson.Result) {
	var list []meanwhile.Step
	switch tool {
	case "TodoWrite":
		for _, todo := range input.Get("todos").Array() {
			list = append(list, meanwhile.Step{Name: todo.Get("content").Str, Status: todoStatus(todo)})
		}
	case "TaskCreate":
		list = []meanwhile.Step{{ID: "task-" + response.Get("task.id").String(), Name: input.Get("subject").Str}}
	case "TaskUpdate":
		list = []meanwhile.Step{{ID: "task-" + input.Get("taskId").String(), Name: input.Get("subject").Str, Status: todoStatus(input)}}
	}
	if len(list) > 0 {
		e := c.add(meanwhile.KindStep)
		e.EventID, e.Steps, e.SomeSteps = native.EventID(e.Kind, c.payload.Str("tool_use_id")), list, strings.HasPrefix(tool, "Task")
	}
}

func todoStatus(todo gjson.Result) string {
	return map[string]string{"pending": "PENDING", "in_progress": "IN_PROGRESS", "completed": "COMPLETE"}[todo.Get("status").Str]
}
