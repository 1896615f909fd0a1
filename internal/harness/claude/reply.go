package claude

import (
	"encoding/json"
	"strings"

	"github.com/meanwhile/meanwhile"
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
	var texts []string
	for _, d := range directives {
		switch d.Kind {
		case meanwhile.DirectiveStop:
			data, _ := json.Marshal(jsonObject{"continue": false, "stopReason": d.Text}) // strings always encode
			return data
		case meanwhile.DirectiveRemind, meanwhile.DirectiveResume, meanwhile.DirectiveNote, meanwhile.DirectiveSteer:
			texts = append(texts, d.Text)
		}
	}
	if len(texts) == 0 && !allow {
		return nil
	}
	out := hookOutput{HookEventName: hook, AdditionalContext: strings.Join(texts, "\n\n")}
	if allow {
		out.PermissionDecision = "allow"
	}
	data, _ := json.Marshal(map[string]hookOutput{"hookSpecificOutput": out}) // strings always encode
	return data
}
