package claude_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// session adds the follower of the latest hook's session.
type session struct {
	*adaptertest.Session
	current  harness.Session
	follower harness.Follower
}

func newSession(t *testing.T) *session {
	return &session{Session: adaptertest.New(t, "CLAUDE_PID="+strconv.Itoa(os.Getpid()))}
}

// hook returns what the hook would print, in a word or two.
func (s *session) hook(payload string) string {
	s.Helper()
	call, err := claude.Adapter().Decode(s.Env, []byte(payload))
	s.Must(err)
	if call.Session.Root != s.current.Root {
		s.current = call.Session
		s.restartFollower()
	}
	out := s.Reply(call)
	reply := gjson.GetBytes(out, "hookSpecificOutput")
	if out != nil && reply.Get("hookEventName").Str != gjson.Get(payload, "hook_event_name").Str {
		s.Errorf("the reply is for another hook: %s", out)
	}
	if name, ok := map[string]string{
		checkin.Reminder(""):                    "remind",
		checkin.Reminder(meanwhile.ChannelTool): "remind by tool",
		checkin.Reminder(meanwhile.ChannelText): "remind by text",
		checkin.ResumeText:                      "resume",
	}[reply.Get("additionalContext").Str]; ok {
		return name
	}
	if reply.Get("permissionDecision").Str == "allow" {
		return "allow"
	}
	return string(out)
}

func (s *session) restartFollower() { s.follower = claude.Adapter().Follow(s.Env, s.current) }

func (s *session) poll() {
	if s.follower != nil {
		s.Apply(s.follower.Poll(s.Env.Now, s.Engine.Snapshot(core.Filter{Tree: s.current.Root}).Agents))
	}
}

// The rest makes up a session "main" with one child, "kid".

type fields = map[string]any

func jsonLine(v any) string { return adaptertest.JSON(v) + "\n" }

func (s *session) kidHook(name string, f fields) string {
	s.Helper()
	payload := fields{
		"session_id": "main", "transcript_path": filepath.Join(s.User, "main.jsonl"), "cwd": s.Env.Dir,
		"hook_event_name": name, "agent_id": "kid", "agent_type": "helper",
	}
	for key, value := range f {
		payload[key] = value
	}
	return s.hook(jsonLine(payload))
}

func (s *session) kidTranscript() string {
	return filepath.Join(s.User, "main", "subagents", "agent-kid.jsonl")
}

func (s *session) kidMeta() string {
	return strings.TrimSuffix(s.kidTranscript(), "jsonl") + "meta.json"
}

func (s *session) kidWrites(kind string, f fields) {
	s.Wait(time.Millisecond)
	f["type"], f["timestamp"], f["uuid"] = kind, s.Env.Now, s.Awake.String()
	s.Append(s.kidTranscript(), jsonLine(f))
}

func (s *session) kidSays(text string) {
	s.kidWrites("assistant", fields{"message": fields{"id": s.Awake.String(), "content": []fields{{"type": "text", "text": text}}}})
}

func (s *session) kid() meanwhile.Agent {
	return s.Engine.Snapshot(core.Filter{All: true, Agent: "kid"}).Agents[0]
}

func (s *session) kidBoundary(mode string) string {
	s.Wait(time.Millisecond)
	return s.kidHook("PostToolBatch", fields{"permission_mode": mode, "tool_calls": []fields{{"tool_name": "Read", "tool_use_id": s.Awake.String()}}})
}

func (s *session) localise(text string) string { return strings.ReplaceAll(text, "/home/dev", s.User) }
