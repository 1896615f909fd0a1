package gemini

import (
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

type jsonObject = map[string]any

// reply returns nil unless there is something to say.
//
// Words for an agent travel as context after its last tool result, where they
// stay in its history. BeforeModel could add them only to one request, and only
// by replacing all its messages, which would undo the edits of the user's own hooks.
func (c *hookCall) reply(directives []meanwhile.Directive) []byte {
	a := c.addressee
	if a == nil {
		return nil
	}
	var texts []string
	for _, d := range directives {
		switch d.Kind {
		case meanwhile.DirectiveStop:
			c.ledger.claim(markStopped, a.id)
		case meanwhile.DirectiveResume:
			return harness.Encode(jsonObject{"decision": "deny", "reason": d.Text}, "")
		case meanwhile.DirectiveSteer:
			texts = append(texts, d.Text)
		case meanwhile.DirectiveRemind, meanwhile.DirectiveNote:
			// A child that answered with a bare step line would end on it.
			if !a.child {
				texts = append(texts, d.Text)
			}
		}
	}
	switch {
	case c.hook == "BeforeModel" && c.ledger.has(markStopped, a.id):
		// Only this hook can stop a child, and it must again on the child's last chance.
		return harness.Encode(jsonObject{"continue": false, "stopReason": checkin.StopText}, "")
	case c.hook == "BeforeModel" || len(texts) == 0:
		return nil
	}
	return harness.Encode(jsonObject{"hookSpecificOutput": jsonObject{"hookEventName": c.hook, "additionalContext": strings.Join(texts, "\n\n")}}, "")
}
