package claude_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/checkin"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/engine"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/home"
)

// session is the adapter and an engine, with fake time and a throwaway HOME.
type session struct {
	*testing.T
	user     string
	env      harness.Env
	awake    time.Duration
	engine   *engine.Engine
	current  harness.Session
	follower harness.Follower
}

func newSession(t *testing.T) *session {
	user := t.TempDir()
	s := &session{T: t, user: user, env: harness.Env{
		Home: home.Under(filepath.Join(user, "meanwhile")), Dir: filepath.Join(user, "project"),
		Environ:    []string{"HOME=" + user, "CLAUDE_PID=" + strconv.Itoa(os.Getpid())},
		Executable: filepath.Join(user, "it's a folder", "meanwhile"),
		Now:        time.Date(2026, 9, 9, 14, 0, 0, 0, time.UTC),
		Digest:     func(data string) string { return "=" + data }, // the engine hashes it
	}}
	now := func() core.Stamp { return core.Stamp{Wall: s.env.Now, Awake: s.awake} }
	s.engine = engine.New(engine.Options{Machine: core.New(now(), "", "", core.Header{}, nil), Now: now, Journal: &engine.Memory{}})
	return s
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) wait(d time.Duration) { s.env.Now, s.awake = s.env.Now.Add(d), s.awake+d }

func (s *session) write(path, text string) {
	s.must(home.WriteFile(path, []byte(text)))
	s.must(os.Chtimes(path, s.env.Now, s.env.Now))
}

func (s *session) appendTo(path, text string) {
	old, _ := os.ReadFile(path)
	s.must(home.MakeDir(filepath.Dir(path)))
	s.must(os.WriteFile(path, append(old, text...), 0o600))
}

func (s *session) apply(events []event.Event) (directives []meanwhile.Directive) {
	for i := range events {
		if events[i].At.IsZero() {
			events[i].At = s.env.Now
		}
	}
	replies, err := s.engine.Handle(events)
	s.must(err)
	for _, r := range replies {
		if directives = append(directives, r.Directives...); r.Error != "" {
			s.Errorf("the adapter made an event that is refused: %s", r.Error)
		}
	}
	return directives
}

// hook returns what the hook would print, in a word or two.
func (s *session) hook(payload string) string {
	s.Helper()
	call, err := claude.Adapter().Decode(s.env, []byte(payload))
	s.must(err)
	if call.Session.Root != s.current.Root {
		s.current, s.follower = call.Session, claude.Adapter().Follow(s.env, call.Session)
	}
	out := call.Reply(s.apply(call.Events))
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

func (s *session) poll() {
	if s.follower != nil {
		s.apply(s.follower.Poll(s.env.Now, s.engine.Snapshot(core.Filter{Tree: s.current.Root}).Agents))
	}
}

// The rest makes up a session "main" with one child, "kid".

type fields = map[string]any

func jsonLine(v any) string {
	data, _ := json.Marshal(v)
	return string(data) + "\n"
}

func (s *session) kidHook(name string, f fields) string {
	s.Helper()
	payload := fields{
		"session_id": "main", "transcript_path": filepath.Join(s.user, "main.jsonl"), "cwd": s.env.Dir,
		"hook_event_name": name, "agent_id": "kid", "agent_type": "helper",
	}
	for key, value := range f {
		payload[key] = value
	}
	return s.hook(jsonLine(payload))
}

func (s *session) kidTranscript() string {
	return filepath.Join(s.user, "main", "subagents", "agent-kid.jsonl")
}

func (s *session) kidWrites(kind string, f fields) {
	s.wait(time.Millisecond)
	f["type"], f["timestamp"], f["uuid"] = kind, s.env.Now, s.awake.String()
	s.appendTo(s.kidTranscript(), jsonLine(f))
}

func (s *session) kidSays(text string) {
	s.kidWrites("assistant", fields{"message": fields{"id": s.awake.String(), "content": []fields{{"type": "text", "text": text}}}})
}

func (s *session) kid() meanwhile.Agent {
	return s.engine.Snapshot(core.Filter{All: true, Agent: "kid"}).Agents[0]
}

func (s *session) kidBoundary(mode string) string {
	s.wait(time.Millisecond)
	return s.kidHook("PostToolBatch", fields{"permission_mode": mode, "tool_calls": []fields{{"tool_name": "Read", "tool_use_id": s.awake.String()}}})
}

func (s *session) localise(text string) string { return strings.ReplaceAll(text, "/home/dev", s.user) }
