package codex_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/checkin"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/engine"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/home"
)

type fields = map[string]any

// session is the adapter and an engine, with fake time and a throwaway HOME.
type session struct {
	*testing.T
	user     string
	env      harness.Env
	awake    time.Duration
	engine   *engine.Engine
	follower harness.Follower
}

func newSession(t *testing.T) *session {
	user := t.TempDir()
	s := &session{T: t, user: user, env: harness.Env{
		Home: home.Under(filepath.Join(user, "meanwhile")), Dir: filepath.Join(user, "project"), Environ: []string{"HOME=" + user},
		Executable: filepath.Join(user, `it's a "folder"`, "meanwhile"),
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

func (s *session) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *session) wait(d time.Duration) { s.env.Now, s.awake = s.env.Now.Add(d), s.awake+d }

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

// hook returns what the hook would print, in a word if it is the usual.
func (s *session) hook(payload string) string {
	s.Helper()
	call, err := codex.Adapter().Decode(s.env, []byte(payload))
	s.must(err)
	if s.follower == nil {
		s.follower = codex.Adapter().Follow(s.env, call.Session)
	}
	switch out := string(call.Reply(s.apply(call.Events))); out {
	case jsonOf(fields{"hookSpecificOutput": fields{"hookEventName": "PostToolUse", "additionalContext": checkin.Reminder(meanwhile.ChannelText)}}):
		return "remind"
	case jsonOf(fields{"decision": "block", "reason": checkin.ResumeText}):
		return "resume"
	default:
		return out
	}
}

func (s *session) agents() []meanwhile.Agent { return s.engine.Snapshot(core.Filter{All: true}).Agents }

func jsonOf(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// The rest makes up a session "main" with one child, "kid", in its turn "t1".

func (s *session) transcript() string { return filepath.Join(s.user, "kid.jsonl") }

func (s *session) kidHook(name string, f fields) string {
	s.Helper()
	s.wait(time.Millisecond)
	payload := fields{"session_id": "main", "transcript_path": s.transcript(), "hook_event_name": name, "agent_id": "kid", "agent_type": "default", "turn_id": "t1"}
	maps.Copy(payload, f)
	return s.hook(jsonOf(payload))
}

func (s *session) request(id string) {
	s.kidHook("PreModelRequest", fields{"kind": "sampling", "request_id": id, "attempt_number": 1})
}

func (s *session) call(hook, id string) string {
	return s.kidHook(hook+"ToolUse", fields{"tool_name": "Bash", "tool_use_id": id, "tool_input": fields{"command": "make " + id}})
}

func (s *session) kidWrites(kind string, payload fields) {
	s.wait(time.Millisecond)
	old, _ := os.ReadFile(s.transcript())
	s.must(os.WriteFile(s.transcript(), fmt.Appendln(old, jsonOf(fields{"timestamp": s.env.Now, "type": kind, "payload": payload})), 0o600))
}

func (s *session) completes(thread string, item fields) {
	s.kidWrites("event_msg", fields{"type": "item_completed", "thread_id": thread, "item": item})
}

func (s *session) poll() meanwhile.Agent {
	s.apply(s.follower.Poll(s.env.Now, s.agents()))
	return s.agents()[0]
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
