package claude

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

type hookOutput struct {
	HookEventName      string `json:"hookEventName"`
	AdditionalContext  string `json:"additionalContext,omitempty"`
	PermissionDecision string `json:"permissionDecision,omitempty"`
}

// encodeReply returns nil unless there is something to say: any output on a
// stop hook can replace a child's result. A resume travels as context too,
// because decision:"block" is worded to the model as an error.
func encodeReply(hook string, allow bool, directives []meanwhile.Directive) []byte {
	for _, d := range directives {
		if d.Kind == meanwhile.DirectiveStop {
			return harness.Encode(jsonObject{"continue": false, "stopReason": d.Text}, "")
		}
	}
	out := hookOutput{HookEventName: hook, AdditionalContext: harness.Words(directives)}
	if allow {
		out.PermissionDecision = "allow"
	} else if out.AdditionalContext == "" {
		return nil
	}
	return harness.Encode(jsonObject{"hookSpecificOutput": out}, "")
}
