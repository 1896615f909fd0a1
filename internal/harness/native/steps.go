package native

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
)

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
