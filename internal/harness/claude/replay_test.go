package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// TestRecordedSessions replays testdata/traces. A golden file has each hook
// with its reply, and each change to an agent; "(files)" marks the follower's.
func TestRecordedSessions(t *testing.T) {
	adaptertest.Recordings(t, "testdata/traces", func(t *testing.T, recording string) string {
		s := newSession(t)
		got := s.replay(recording)
		for _, a := range s.Engine.Snapshot(core.Filter{}).Agents {
			t.Errorf("%s is still %s after the session", a.Name, a.State)
		}

		// A hook that was not heard must not leave a ghost either.
		s = newSession(t)
		s.replay(recording, "SessionStart", "SubagentStart", "SubagentStop")
		for _, a := range s.Engine.Snapshot(core.Filter{}).Agents {
			t.Errorf("without its start and stop, %s is still %s after the session", a.Name, a.State)
		}
		return got
	})
}

// timeline writes a golden file.
type timeline struct {
	strings.Builder
	names map[string]string
	drawn map[string]string
}

func (tl *timeline) name(id string) string {
	if tl.names[id] == "" {
		tl.names[id] = string(rune('A' + len(tl.names)))
	}
	return tl.names[id]
}

func (tl *timeline) changes(s *session, note string) {
	for _, a := range s.Agents() {
		who := a.Name
		if a.Parent != "" {
			who = strings.TrimSpace(fmt.Sprintf("%s of %s %s", a.Name, tl.name(a.Parent), a.Label))
		}
		if a.Background {
			who += ", background"
		}
		for i, line := range []string{"is " + who, describeAgent(a), describeReport(a.Checkin.Report)} {
			if key := a.ID + strconv.Itoa(i); tl.drawn[key] != line {
				tl.drawn[key] = line
				fmt.Fprintf(tl, "          %s %s%s\n", tl.name(a.ID), line, note)
			}
		}
	}
}

func describeReport(r *meanwhile.Report) string {
	if r == nil {
		return ""
	}
	return "reports: " + strings.Join([]string{r.Current, r.Why, r.Found, r.Next}, " / ")
}

func describeAgent(a meanwhile.Agent) string {
	words := []string{string(a.State)}
	if v := a.Activity; v != nil {
		words = []string{string(v.Phase), v.Tool, v.Reason}
		if n := v.SubagentCount + v.Attempt; n > 0 {
			words = append(words, strconv.Itoa(n))
		}
		if v.Error != nil {
			words = append(words, v.Error.Code, strconv.Itoa(v.Error.ProviderStatus))
		}
		if v.Inferred {
			words = append(words, "inferred")
		}
	}
	if c := a.Checkin; c.State != meanwhile.CheckinOff && c.State != meanwhile.CheckinNotDue {
		words = append(words, "|", string(c.State), c.Reason)
	}
	for _, signal := range a.Signals {
		words = append(words, "!", string(signal.Code))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// replay polls after every record, which shows all that a follower could see.
func (s *session) replay(recording string, unheard ...string) string {
	var records []gjson.Result
	var start time.Time
	offset := func(r gjson.Result) time.Duration { return time.Duration(r.Get("t").Int()) * time.Millisecond }
	for line := range strings.Lines(s.localise(recording)) {
		r := gjson.Parse(line)
		records = append(records, r)
		// The recording's zero: no line reached the disk before its own timestamp.
		if zero := r.Get("data.timestamp").Time().Add(-offset(r)); zero.After(start) {
			start = zero
		}
	}

	s.Env.Now = start
	tl := &timeline{names: map[string]string{}, drawn: map[string]string{}}
	for _, r := range records {
		s.Wait(start.Add(offset(r)).Sub(s.Env.Now))
		switch r.Get("src").Str {
		case "hook":
			p := r.Get("payload")
			hook, agent := p.Get("hook_event_name").Str, p.Get("session_id").Str
			if slices.Contains(unheard, hook) {
				continue
			}
			tl.name(agent)
			if p.Get("agent_id").Exists() {
				agent = p.Get("agent_id").Str
			}
			if r.Get("reminded").Bool() {
				s.Awake += 3 * time.Minute // not the wall clock, which the transcript's lines go by
			}
			line := strings.TrimSpace(fmt.Sprintf("%s %s %s", tl.name(agent), hook, p.Get("tool_name").Str))
			if reply := s.hook(p.Raw); reply != "" {
				line += " -> " + reply
			}
			fmt.Fprintf(tl, "%5d %s\n", r.Get("t").Int(), line)
			tl.changes(s, "")
		case "transcript":
			s.Append(s.pathOf(r.Get("file").Str), r.Get("data").Raw+"\n")
		case "meta":
			s.Write(s.pathOf(r.Get("file").Str), r.Get("data").Raw)
		case "session_file":
			s.Write(filepath.Join(s.User, ".claude", "sessions", strconv.Itoa(os.Getpid())+".json"), r.Get("data").Raw)
		}
		s.poll()
		tl.changes(s, " (files)")
	}
	return tl.String()
}

func (s *session) pathOf(file string) string {
	if strings.HasPrefix(file, "agent-") {
		return filepath.Join(strings.TrimSuffix(s.current.Transcript, ".jsonl"), "subagents", file)
	}
	return filepath.Join(s.User, ".claude", "projects", "-home-dev-project", file)
}
