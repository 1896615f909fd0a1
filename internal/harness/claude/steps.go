package claude

import (
	"github.com/tidwall/gjson"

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

// todos follows the harness's two generations of todo tools.
func (c *hookCall) todos(call harness.ToolCall, response gjson.Result) {
	switch call.Tool {
	case "TodoWrite":
		c.Todos(call.ID, call.Input.Get("todos"), "content")
	case "TaskCreate":
		c.Todo(call.ID, "task-"+response.Get("task.id").String(), call.Input, "subject")
	case "TaskUpdate":
		c.Todo(call.ID, "task-"+call.Input.Get("taskId").String(), call.Input, "subject")
	}
}
