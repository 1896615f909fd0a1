package harness

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
)

// Report reads the arguments of a call to the report tool.
func Report(input gjson.Result) meanwhile.Report {
	field := func(key string) string { return Clip(input.Get(key).Str) }
	return meanwhile.Report{Current: field("current"), Why: field("why"), Found: field("found"), Next: field("next")}
}

// StepAction reads the arguments of a call to the step tool. A field of the
// wrong type stays empty, and the agent hears what is missing.
func StepAction(input gjson.Result) *meanwhile.StepAction {
	var action meanwhile.StepAction
	_ = json.Unmarshal([]byte(input.Raw), &action)
	if step := input.Get("step"); step.Type == gjson.Number {
		action.Step = step.Raw
	}
	return &action
}

// Todos reads the list of a harness's todo tool, whose items have their text under key.
func Todos(list gjson.Result, key string) (steps []meanwhile.Step) {
	for _, todo := range list.Array() {
		steps = append(steps, meanwhile.Step{Name: todo.Get(key).Str, Status: TodoStatus(todo)})
	}
	return steps
}

// TodoStatus returns an item's status as a status file spells it, or "".
func TodoStatus(todo gjson.Result) string {
	return map[string]string{
		"pending": "PENDING", "in_progress": "IN_PROGRESS", "completed": "COMPLETE", "cancelled": "SKIPPED",
	}[todo.Get("status").Str]
}

// Subject returns the part of a call's input that makes it the same call: a
// shell command is one, however the model describes it this time.
func Subject(input gjson.Result, isShell bool) string {
	if isShell {
		return input.Get("command").Raw
	}
	return input.Raw
}
