package codex_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

const answer = "Current: Tracing the retry budget.\nWhy: Two workers exhaust it."

func message(text string) fields {
	return fields{"type": "AgentMessage", "id": "m1", "content": []fields{{"type": "Text", "text": text}}}
}

func TestGuardLastsUntilTheReplyToTheReminder(t *testing.T) {
	for name, c := range map[string]struct {
		requests []string
		last     string
		want     string
	}{
		"a check-in":      {[]string{"r2"}, answer, "resume"},
		"after a retry":   {[]string{"r2", "r2"}, answer, "resume"},
		"a result":        {[]string{"r2"}, strings.Repeat("The budget is now per worker, and the tests pass. ", 10), ""},
		"a later message": {[]string{"r2", "r3"}, answer, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.request("r1")
			s.call("Pre", "a")
			s.Wait(time.Hour)
			s.Equal("the replies to three calls in one script",
				[]string{s.call("Post", "a"), s.call("Pre", "b"), s.call("Post", "b"), s.call("Pre", "c"), s.call("Post", "c")}, []string{"remind", "", "", "", ""})
			s.Equal("the check-in", s.poll().Checkin.State, meanwhile.CheckinAsked)
			for _, id := range c.requests {
				if id == "r3" {
					s.call("Pre", "d")
				}
				s.request(id)
			}
			s.Equal("the reply to the ending", s.kidHook("SubagentStop", fields{"last_assistant_message": c.last}), c.want)
			s.Equal("the reply to a second copy of the hook", s.kidHook("SubagentStop", fields{"last_assistant_message": c.last}), "")
			s.Equal("whether the child goes on", s.Agents()[0].State == meanwhile.StateRunning, c.want == "resume")
		})
	}
}

func TestOnlyTheLastOfParallelCallsIsABoundary(t *testing.T) {
	s := newSession(t)
	s.request("r1")
	s.call("Pre", "slow")
	s.call("Pre", "quick")
	s.Wait(time.Hour)
	s.Equal("the first to end", s.call("Post", "quick"), "")
	s.Equal("the child", describe(s.poll()), "tool Bash | due")
	s.Equal("the last to end", s.call("Post", "slow"), "remind")
}

func TestChildIsNamedByItsRoleOrElseItsTitle(t *testing.T) {
	for _, c := range []struct{ role, path, name, label string }{
		{"default", "/root/a/docs", "docs", ""}, {"explorer", "/root/a/docs", "explorer", "docs"}, {"default", "", "Lorentz", ""},
	} {
		s := newSession(t)
		s.kidWrites("session_meta", fields{"source": fields{"subagent": fields{"thread_spawn": fields{"parent_thread_id": "a", "agent_path": c.path, "agent_nickname": "Lorentz"}}}})
		s.kidHook("UserPromptSubmit", fields{"agent_type": c.role})
		a := s.poll()
		s.Equal("parent, name and label", []string{a.Parent, a.Name, a.Label}, []string{"a", c.name, c.label})
	}
}

func TestInheritedHistoryIsNotTheChilds(t *testing.T) {
	s := newSession(t)
	s.request("r1")
	s.completes("main", message(answer))
	s.kidWrites("event_msg", fields{"type": "turn_aborted", "turn_id": "t0"})
	if a := s.poll(); a.Checkin.Report != nil || a.State != meanwhile.StateRunning {
		t.Errorf("the child is %s, with the report %v", a.State, a.Checkin.Report)
	}
	s.completes("kid", message(answer))
	if s.poll().Checkin.Report == nil {
		t.Error("its own check-in was not read")
	}
}

func TestEndingsWithoutAHook(t *testing.T) {
	for want, line := range map[meanwhile.State]fields{
		meanwhile.StateFailed:    {"type": "task_complete", "turn_id": "t1", "error": fields{"message": "overloaded"}},
		meanwhile.StateDone:      {"type": "task_complete", "turn_id": "t1"},
		meanwhile.StateCancelled: {"type": "turn_aborted", "turn_id": "t1"},
	} {
		s := newSession(t)
		s.request("r1")
		s.kidWrites("event_msg", line)
		s.call("Pre", "in flight")
		s.Equal("the state", s.poll().State, want)
		s.kidHook("PreModelRequest", fields{"kind": "sampling", "request_id": "r2", "turn_id": "t2"})
		s.Equal("after a follow-up task", describe(s.poll()), "waiting-model")
	}
}

func TestOnlyAPersonsApprovalNeedsInput(t *testing.T) {
	for name, c := range map[string]struct {
		turn, later string
		want        meanwhile.State
	}{
		"the user":                {"user", "user", meanwhile.StateNeedsInput},
		"a model":                 {"auto_review", "auto_review", meanwhile.StateRunning},
		"changed to the user":     {"auto_review", "user", meanwhile.StateNeedsInput},
		"changed within the turn": {"user", "auto_review", meanwhile.StateNeedsInput},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.kidWrites("turn_context", fields{"approvals_reviewer": "user"})
			s.kidWrites("turn_context", fields{"approvals_reviewer": c.turn})
			s.kidWrites("event_msg", fields{"type": "thread_settings_applied", "thread_settings": fields{"approvals_reviewer": c.later}})
			s.kidWrites("response_item", fields{"output": strings.Repeat("x", 1<<20), "approvals_reviewer": "auto_review"})
			s.call("Pre", "a")
			s.kidHook("PermissionRequest", fields{"tool_name": "Bash"})
			s.Equal("the state", s.Agents()[0].State, c.want)
		})
	}
}

func TestLastTurnsEndIsNotTheNextOnes(t *testing.T) {
	s := newSession(t)
	main := fields{"agent_id": "", "turn_id": "t1"}
	s.kidHook("UserPromptSubmit", main)
	s.kidWrites("event_msg", fields{"type": "task_complete", "turn_id": "t1"})
	s.kidWrites("event_msg", fields{"type": "task_started", "turn_id": "t2"})
	s.Equal("before the next turn's first hook", describe(s.poll()), "starting")
	main["turn_id"] = "t2"
	s.kidHook("UserPromptSubmit", main)
	s.kidWrites("event_msg", fields{"type": "task_complete", "turn_id": "t2"})
	s.Equal("after a turn with no request", describe(s.poll()), "idle")
}

func TestExitStatusComesFromTheTranscript(t *testing.T) {
	s := newSession(t)
	s.completes("kid", fields{"type": "CommandExecution", "id": "a", "status": "failed"})
	call, err := codex.Adapter().Decode(s.Env, []byte(adaptertest.JSON(fields{
		"session_id": "kid", "hook_event_name": "PostToolUse", "transcript_path": s.transcript(), "tool_name": "Bash", "tool_use_id": "a",
	})))
	s.Must(err)
	s.Equal("failed", call.Events[0].Failed, true)
}

func TestRetryNamesTheStatusAndNotTheAddress(t *testing.T) {
	s := newSession(t)
	s.request("r1")
	s.kidHook("PostModelRequest", fields{
		"kind": "sampling", "request_id": "r1", "attempt_number": 1, "status": "failed",
		"error": "unexpected status 529 <unknown status code>: Overloaded, url: http://127.0.0.1:8099/v1/responses",
	})
	s.Equal("the error", s.poll().Activity.Error, &meanwhile.RetryError{Message: "Overloaded", ProviderStatus: 529})
}

func TestNoArgumentOrResultIsKept(t *testing.T) {
	const secret = "hunter2-7731"
	s := newSession(t)
	s.request("r1")
	for _, hook := range []string{"UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"} {
		s.kidHook(hook, fields{"prompt": secret, "tool_name": "Bash", "tool_use_id": "a", "tool_input": fields{"command": secret}, "tool_response": secret})
	}
	kept := adaptertest.JSON(s.Agents())
	s.Must(filepath.WalkDir(s.User, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		kept += path + string(data)
		return err
	}))
	s.Equal("whether the secret is kept", strings.Contains(kept, secret), false)
}
