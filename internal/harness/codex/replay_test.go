package codex_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestRecordedSessions replays testdata. A golden file has each hook with its
// reply, and each change to an agent.
func TestRecordedSessions(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, golden := newSession(t), strings.TrimSuffix(path, ".jsonl")+".golden"
			got := s.replay(path, 1)
			if *update {
				s.must(os.WriteFile(golden, []byte(got), 0o644))
			}
			want, err := os.ReadFile(golden)
			s.must(err)
			s.equal("the replay; -update rewrites the file", got, string(want))
			// Some were recorded without the hooks for requests, whose ids tell endings apart.
			if strings.Contains(got, "PreModelRequest") {
				s.equal("the replay with every hook installed twice", newSession(t).replay(path, 2), got)
			}

			deaf := newSession(t)
			deaf.replay(path, 1, "SessionStart", "SubagentStart", "PostToolUse", "SubagentStop")
			for _, a := range append(s.agents(), deaf.agents()...) {
				if !a.State.Ended() && strings.Contains(got, "SessionEnd") {
					t.Errorf("%s is still %s after the session", a.ID, a.State)
				}
			}
		})
	}
}

func (s *session) replay(path string, copies int, unheard ...string) string {
	data, err := os.ReadFile(path)
	s.must(err)
	var timeline strings.Builder
	start, drawn := s.env.Now, map[string]string{}
	for text := range strings.Lines(string(data)) {
		r := gjson.Parse(text)
		p := r.Get("payload")
		hook := p.Get("hook_event_name").Str
		if slices.Contains(unheard, hook) {
			continue
		}
		s.wait(start.Add(time.Duration(r.Get("ms").Int()) * time.Millisecond).Sub(s.env.Now))
		if r.Get("reminded").Bool() {
			s.awake += 3 * time.Minute
		}
		var reply string
		for range copies {
			reply += s.hook(p.Raw)
		}
		if reply != "" {
			reply = "-> " + reply
		}
		fmt.Fprintln(&timeline, strings.Join(strings.Fields(fmt.Sprintln(cmp.Or(p.Get("agent_id").Str, "main"), hook, p.Get("tool_name").Str, reply)), " "))
		for _, a := range s.agents() {
			if now := describe(a); drawn[a.ID] != now {
				drawn[a.ID] = now
				fmt.Fprintf(&timeline, "    %s: %s\n", map[bool]string{true: "main", false: a.ID}[a.Parent == ""], now)
			}
		}
	}
	return timeline.String()
}
