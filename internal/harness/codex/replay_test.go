package codex_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// TestRecordedSessions replays testdata. A golden file has each hook with its
// reply, and each change to an agent.
func TestRecordedSessions(t *testing.T) {
	adaptertest.Recordings(t, "testdata", func(t *testing.T, recording string) string {
		s := newSession(t)
		got := s.replay(recording, 1)
		// Some were recorded without the hooks for requests, whose ids tell endings apart.
		if strings.Contains(got, "PreModelRequest") {
			s.Equal("the replay with every hook installed twice", newSession(t).replay(recording, 2), got)
		}

		deaf := newSession(t)
		deaf.replay(recording, 1, "SessionStart", "SubagentStart", "PostToolUse", "SubagentStop")
		for _, a := range append(s.Agents(), deaf.Agents()...) {
			if !a.State.Ended() && strings.Contains(got, "SessionEnd") {
				t.Errorf("%s is still %s after the session", a.ID, a.State)
			}
		}
		return got
	})
}

func (s *session) replay(recording string, copies int, unheard ...string) string {
	var timeline strings.Builder
	start, drawn := s.Env.Now, map[string]string{}
	for text := range strings.Lines(recording) {
		r := gjson.Parse(text)
		p := r.Get("payload")
		hook := p.Get("hook_event_name").Str
		if slices.Contains(unheard, hook) {
			continue
		}
		s.Wait(start.Add(time.Duration(r.Get("ms").Int()) * time.Millisecond).Sub(s.Env.Now))
		if r.Get("reminded").Bool() {
			s.Awake += 3 * time.Minute
		}
		var reply string
		for range copies {
			reply += s.hook(p.Raw)
		}
		if reply != "" {
			reply = "-> " + reply
		}
		fmt.Fprintln(&timeline, strings.Join(strings.Fields(fmt.Sprintln(cmp.Or(p.Get("agent_id").Str, "main"), hook, p.Get("tool_name").Str, reply)), " "))
		for _, a := range s.Agents() {
			if now := describe(a); drawn[a.ID] != now {
				drawn[a.ID] = now
				fmt.Fprintf(&timeline, "    %s: %s\n", map[bool]string{true: "main", false: a.ID}[a.Parent == ""], now)
			}
		}
	}
	return timeline.String()
}
