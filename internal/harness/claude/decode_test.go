package claude_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
)

const (
	reportTool   = "mcp__plugin_meanwhile_meanwhile__report"
	labelledText = "Current: tracing config precedence\nNext: verify the launch"
)

// quietKid starts a child with the given tool lists and lets a reminder fall due.
func (s *session) quietKid(limits fields) {
	s.kidHook("SubagentStart", nil)
	s.kidWrites("user", fields{"message": fields{"content": "Map the loader."}, "toolLimits": limits})
	s.Wait(3 * time.Minute)
}

func TestAChildIsAskedOnlyInWaysThatAreSafeForIt(t *testing.T) {
	for _, tc := range []struct {
		name, mode      string
		limits          fields
		reply, withheld string
	}{
		{"all tools", "default", fields{"tools": []string{"*"}}, "remind", ""},
		{"only Read", "default", fields{"tools": []string{"Read"}}, "remind by text", ""},
		{"the tool listed", "default", fields{"tools": []string{"Read", reportTool}}, "remind", ""},
		{"the tool disallowed", "default", fields{"disallowedTools": []string{"mcp__*"}}, "remind by text", ""},
		{"auto mode", "auto", fields{"tools": []string{"*"}}, "remind by tool", ""},
		{"auto mode with only Read", "auto", fields{"tools": []string{"Read"}}, "", "no-resume"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSession(t)
			s.quietKid(tc.limits)
			if reply := s.kidBoundary(tc.mode); reply != tc.reply || s.kid().Checkin.Reason != tc.withheld {
				t.Errorf("the reply is %q and the check-in %+v", reply, s.kid().Checkin)
			}
		})
	}
}

func TestNoNudgeOnTopOfTheHarnesssOwn(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	s.kidWrites("attachment", fields{"attachment": fields{"type": "silent_turn_reminder"}})
	if reply := s.kidBoundary("default"); reply != "" || s.kid().Checkin.Reason != "harness-reminded" {
		t.Errorf("the reply is %q and the check-in %+v", reply, s.kid().Checkin)
	}
	s.kidSays("Hm.")
	s.kidSays("Reading on.")
	if reply := s.kidBoundary("default"); reply != "remind" {
		t.Errorf("two replies later, the reply is %q", reply)
	}
}

func TestAChildCloseToMaxTurnsIsNotAsked(t *testing.T) {
	for turns, want := range map[string]string{"2": "turn-limit", "50": ""} {
		s := newSession(t)
		s.Write(filepath.Join(s.Env.Dir, ".claude", "agents", "other-name.md"), "\uFEFF---\r\nname: helper\r\ndescription: Use: always\r\nmaxTurns: "+turns+" # few\r\n---\r\n")
		s.quietKid(nil)
		if reply := s.kidBoundary("default"); s.kid().Checkin.Reason != want || (reply == "") != (want != "") {
			t.Errorf("with maxTurns %s the reply is %q and the check-in %+v", turns, reply, s.kid().Checkin)
		}
	}
}

func TestEndingsGetNoOutputWithAReminderDue(t *testing.T) {
	for hook, f := range map[string]fields{
		"SubagentStop":  {"last_assistant_message": "Pins win."},
		"StopFailure":   nil,
		"PostToolBatch": {"permission_mode": "auto", "tool_calls": []fields{{"tool_name": "SubagentHandback", "tool_use_id": "h"}}},
	} {
		s := newSession(t)
		s.quietKid(nil)
		if reply := s.kidHook(hook, f); reply != "" {
			t.Errorf("%s printed %s", hook, reply)
		}
	}
}

func TestOnlyOurOwnToolIsAllowed(t *testing.T) {
	for tool, want := range map[string]string{
		reportTool: "allow", reportTool + "_and_more": "", "mcp__other__report": "", "report": "", "Bash": "",
	} {
		if reply := newSession(t).kidHook("PreToolUse", fields{"tool_name": tool, "tool_use_id": "1"}); reply != want {
			t.Errorf("%s: the reply is %q, want %q", tool, reply, want)
		}
	}
}

func TestHooksInstalledTwiceCountOnce(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	batch := fields{"tool_calls": []fields{{"tool_name": "Read", "tool_use_id": "1"}}}
	replies := s.kidHook("PostToolBatch", batch) + s.kidHook("PostToolBatch", batch) + s.kidHook("PostToolBatch", batch)
	if c := s.kid().Checkin; replies != "remind" || c.State != meanwhile.CheckinAsked {
		t.Errorf("the replies are %q and the check-in %+v", replies, c)
	}
}

func TestStrangeTranscriptLinesBreakNothing(t *testing.T) {
	for name, line := range map[string]string{
		"not JSON":     "\x00\xff garbage\n",
		"unknown type": `{"type":"hologram","message":7}` + "\n",
		"wrong shapes": `{"type":"assistant","timestamp":"2026-09-09T14:03:00Z","message":{"content":7,"usage":{"input_tokens":-5}}}` + "\n",
		"cut short":    `{"type":"assistant","message":{"content":[{"ty` + "\n",
		"over-long":    jsonLine(fields{"type": "user", "message": fields{"content": strings.Repeat("x", 1<<20)}}),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.quietKid(nil)
			s.poll()
			s.Append(s.kidTranscript(), line)
			s.kidSays(labelledText)
			s.kidWrites("api-request", fields{"tail": []string{"a"}})
			s.poll()
			if a := s.kid(); a.Checkin.Report == nil || a.Activity.Phase != meanwhile.PhaseWaitingModel {
				t.Errorf("the lines after it were lost: %s", describeAgent(a))
			}
		})
	}
}

func TestALineIsReadOnceItIsWhole(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	line := jsonLine(fields{"type": "assistant", "timestamp": s.Env.Now, "message": fields{"content": []fields{
		{"type": "thinking", "thinking": "Some private reasoning.\n" + labelledText + "\n\nMore private reasoning."},
	}}})
	for _, part := range []string{line[:len(line)/2], line[len(line)/2:]} {
		s.Append(s.kidTranscript(), part)
		s.poll()
	}
	if got := describeReport(s.kid().Checkin.Report); got != "reports: tracing config precedence /  /  / verify the launch" {
		t.Errorf("got %q, want the labelled lines and no reasoning", got)
	}
}

func TestBadPayloadsAreRefusedWithoutBeingQuoted(t *testing.T) {
	env := newSession(t).Env
	for _, payload := range []string{"", "hunter2", `["hunter2"]`, `{"prompt":"hunter2"}`, `{"session_id":"hunter2`, strings.Repeat("[", 1<<20)} {
		if _, err := claude.Adapter().Decode(env, []byte(payload)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.30q: got %v", payload, err)
		}
	}
}
