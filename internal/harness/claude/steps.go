package claude

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func hasStepTables(env harness.Env, s harness.Session) bool {
	for def := range allDefinitions(env, s) {
		if harness.HasStepTable(def.Prompt) {
			return true
		}
	}
	return false
}

func (c *hookCall) stepCall(call harness.Object) {
	e := c.add(meanwhile.KindStep)
	e.EventID, e.Action = harness.EventID(e.Kind, call.Str("tool_use_id")), harness.StepAction(call["tool_input"])
}

// todos follows the harness's two generations of todo tools.
func (c *hookCall) todos(tool string, input, response gjson.Result) {
	var list []meanwhile.Step
	switch tool {
	case "TodoWrite":
		list = harness.Todos(input.Get("todos"), "content")
	case "TaskCreate":
		list = []meanwhile.Step{{ID: "task-" + response.Get("task.id").String(), Name: input.Get("subject").Str}}
	case "TaskUpdate":
		list = []meanwhile.Step{{ID: "task-" + input.Get("taskId").String(), Name: input.Get("subject").Str, Status: harness.TodoStatus(input)}}
	}
	if len(list) > 0 {
		e := c.add(meanwhile.KindStep)
		e.EventID, e.Steps, e.SomeSteps = harness.EventID(e.Kind, c.payload.Str("tool_use_id")), list, strings.HasPrefix(tool, "Task")
	}
}
