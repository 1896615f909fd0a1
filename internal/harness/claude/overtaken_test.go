package claude_test

import (
	"testing"

	"github.com/meanwhile/meanwhile"
)

func TestAnElicitationThatOvertakesItsCallStands(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	s.kidHook("Elicitation", fields{"mcp_server_name": "shop"})
	s.kidHook("PreToolUse", fields{"tool_name": "mcp__shop__order", "tool_use_id": "late", "tool_input": fields{}})
	if s.kid().State != meanwhile.StateNeedsInput {
		t.Errorf("while the user is asked: %s", describeAgent(s.kid()))
	}
	s.kidHook("ElicitationResult", fields{"mcp_server_name": "shop"})
	if s.kid().State != meanwhile.StateRunning {
		t.Errorf("after the answer: %s", describeAgent(s.kid()))
	}
}

func TestACancelledCallDoesNotStartAfterItsBoundary(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	call := fields{"tool_name": "Read", "tool_use_id": "late", "tool_response": "<tool_use_error>Sibling tool call errored</tool_use_error>"}
	s.kidHook("PostToolBatch", fields{"tool_calls": []fields{call}})
	s.kidHook("PreToolUse", fields{"tool_name": "Read", "tool_use_id": "late", "tool_input": fields{}})
	if s.kid().Activity.Phase == meanwhile.PhaseTool {
		t.Errorf("the call is open: %s", describeAgent(s.kid()))
	}
}
