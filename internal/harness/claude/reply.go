package claude

import (
	"cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// reply returns nil unless there is something to say: any output on a stop
// hook can replace a child's result. A resume travels as context there,
// because decision:"block" is worded to the model as an error.
func (c *hookCall) reply(directives *harness.Directives) []byte {
	hook := c.payload.Str("hook_event_name")
	if reason := directives.Take(meanwhile.DirectiveStop); reason != "" {
		return harness.Encode(jsonObject{"continue": false, "stopReason": reason}, "")
	}
	resume := directives.Take(meanwhile.DirectiveResume)
	decision := jsonObject{"hookEventName": hook, "permissionDecision": "allow"}
	switch {
	case hook == "PreToolUse" && resume != "":
		decision["permissionDecision"], decision["permissionDecisionReason"] = "deny", resume
	case !c.allow:
		return harness.Context(hook, cmp.Or(resume, directives.TakeMessages()))
	}
	return harness.Encode(jsonObject{"hookSpecificOutput": decision}, "")
}
