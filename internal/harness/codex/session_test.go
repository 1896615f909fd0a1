package codex_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

type fields = map[string]any

// session adds the follower of the first hook's session.
type session struct {
	*adaptertest.Session
	follower harness.Follower
}

func newSession(t *testing.T) *session { return &session{Session: adaptertest.New(t)} }

// hook returns what the hook would print, in a word if it is the usual.
func (s *session) hook(payload string) string {
	s.Helper()
	call, err := codex.Adapter().Decode(s.Env, []byte(payload))
	s.Must(err)
	if s.follower == nil {
		s.follower = codex.Adapter().Follow(s.Env, call.Session)
	}
	switch out := string(s.Reply(call)); out {
	case adaptertest.JSON(fields{"hookSpecificOutput": fields{"hookEventName": "PostToolUse", "additionalContext": checkin.Reminder(meanwhile.ChannelText)}}):
		return "remind"
	case adaptertest.JSON(fields{"decision": "block", "reason": checkin.ResumeText}):
		return "resume"
	default:
		return out
	}
}

// The rest makes up a session "main" with one child, "kid", in its turn "t1".

func (s *session) transcript() string { return filepath.Join(s.User, "kid.jsonl") }

func (s *session) kidHook(name string, f fields) string {
	s.Helper()
	s.Wait(time.Millisecond)
	payload := fields{"session_id": "main", "transcript_path": s.transcript(), "hook_event_name": name, "agent_id": "kid", "agent_type": "default", "turn_id": "t1"}
	maps.Copy(payload, f)
	return s.hook(adaptertest.JSON(payload))
}

func (s *session) request(id string) {
	s.kidHook("PreModelRequest", fields{"kind": "sampling", "request_id": id, "attempt_number": 1})
}

func (s *session) call(hook, id string) string {
	return s.kidHook(hook+"ToolUse", fields{"tool_name": "Bash", "tool_use_id": id, "tool_input": fields{"command": "make " + id}})
}

func (s *session) kidWrites(kind string, payload fields) {
	s.Wait(time.Millisecond)
	s.Append(s.transcript(), adaptertest.JSON(fields{"timestamp": s.Env.Now, "type": kind, "payload": payload})+"\n")
}

func (s *session) completes(thread string, item fields) {
	s.kidWrites("event_msg", fields{"type": "item_completed", "thread_id": thread, "item": item})
}

func (s *session) poll() meanwhile.Agent {
	s.Apply(s.follower.Poll(s.Env.Now, s.Agents()))
	return s.Agents()[0]
}

func describe(a meanwhile.Agent) string {
	words := []string{string(a.State)}
	if v := a.Activity; v != nil {
		words = []string{string(v.Phase), v.Tool, v.Reason}
		if n := v.SubagentCount + v.Attempt; n > 0 {
			words = append(words, fmt.Sprint(n))
		}
	}
	if c := a.Checkin; c.State != meanwhile.CheckinOff && c.State != meanwhile.CheckinNotDue {
		words = append(words, "|", string(c.State), c.Reason)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
