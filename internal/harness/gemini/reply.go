package gemini

import (
	"cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

type jsonObject = map[string]any

// reply returns nil unless there is something to say.
//
// Words for an agent travel as context after its last tool result, where they
// stay in its history. BeforeModel could add them only to one request, and only
// by replacing all its messages, which would undo the edits of the user's own hooks.
func (c *hookCall) reply(directives *harness.Directives) []byte {
	a := c.addressee
	if a == nil {
		return nil
	}
	if reason := directives.Take(meanwhile.DirectiveResume); reason != "" {
		return harness.Encode(jsonObject{"decision": "deny", "reason": reason}, "")
	}
	stopped, reason := c.ledger.At(markStopped, a.id), directives.Take(meanwhile.DirectiveStop)
	if reason != "" {
		stopped.Claim(reason)
	}
	switch reason = cmp.Or(reason, stopped.Get()); {
	case c.hook == "BeforeModel" && reason != "":
		// Only this hook can stop a child, and it must again on the child's last chance.
		return harness.Encode(jsonObject{"continue": false, "stopReason": reason}, "")
	case c.hook == "BeforeModel":
		return nil
	case a.child:
		// No note: a child that answered one with a bare step line would end on it.
		return harness.Context(c.hook, directives.Take(meanwhile.DirectiveSteer))
	}
	return harness.Context(c.hook, directives.TakeMessages())
}
