package claude_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
)

func (s *session) writeStatus(f fields) {
	s.Wait(time.Millisecond)
	f["statusUpdatedAt"] = s.Env.Now.UnixMilli()
	s.Write(filepath.Join(s.User, ".claude", "sessions", strconv.Itoa(os.Getpid())+".json"), jsonLine(f))
}

func TestOutputTokensAreThoseOfAReplysLastLine(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	for _, line := range []struct {
		id     string
		output int
	}{{"a", 8}, {"a", 8}, {"a", 50}, {"b", 3}, {"b", 400}} {
		s.kidWrites("assistant", fields{"message": fields{"id": line.id, "usage": fields{"input_tokens": 100, "output_tokens": line.output}}})
		s.poll()
	}
	s.restartFollower()
	s.poll()
	if a := s.kid(); a.InputTokens != 200 || a.OutputTokens != 450 {
		t.Errorf("got %d in and %d out, want 200 and 450", a.InputTokens, a.OutputTokens)
	}
}

func TestCancelledCallsAreNeitherFailuresNorSuccesses(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	for round := 1; round <= 4; round++ {
		id := strconv.Itoa(round)
		calls := []fields{{"tool_name": "Bash", "tool_use_id": id, "tool_response": "<tool_use_error>No such command</tool_use_error>"}}
		for i, why := range []string{"Cancelled: parallel tool call Bash(make) errored", "Sibling tool call errored", "Error: Streaming fallback - tool execution discarded"} {
			calls = append(calls, fields{"tool_name": "Read", "tool_use_id": id + "-" + strconv.Itoa(i), "tool_response": "<tool_use_error>" + why + "</tool_use_error>"})
		}
		s.kidHook("PostToolBatch", fields{"tool_calls": calls})
		failing := false
		for _, signal := range s.kid().Signals {
			failing = failing || signal.Code == meanwhile.SignalFailing
		}
		if failing != (round == 4) {
			t.Errorf("after %d failed calls: %s", round, describeAgent(s.kid()))
		}
	}
}

func TestOnlyItsOwnSessionFileEndsASessionsChild(t *testing.T) {
	for owner, want := range map[string]meanwhile.State{"main": meanwhile.StateCancelled, "another": meanwhile.StateRunning} {
		s := newSession(t)
		s.quietKid(nil)
		s.Write(s.kidMeta(), `{"toolUseId":"1"}`)
		s.writeStatus(fields{"sessionId": owner, "status": "idle"})
		s.Wait(time.Minute)
		s.poll()
		if got := s.kid().State; got != want {
			t.Errorf("with the file of %s the child is %s, want %s", owner, got, want)
		}
	}
}

func TestAStopIsPendingOnlyWhereItWillBeConfirmed(t *testing.T) {
	for name, c := range map[string]struct {
		status fields
		meta   string
		want   meanwhile.State
	}{
		"a child of a call": {fields{"status": "busy"}, `{"toolUseId":"1"}`, meanwhile.StateRunning},
		"a teammate":        {fields{"status": "busy"}, `{"taskKind":"in_process_teammate"}`, meanwhile.StateDone},
		"no session file":   {nil, `{"toolUseId":"1"}`, meanwhile.StateDone},
	} {
		s := newSession(t)
		s.quietKid(nil)
		s.Write(s.kidMeta(), c.meta)
		if c.status != nil {
			s.writeStatus(c.status)
		}
		s.kidHook("SubagentStop", fields{"last_assistant_message": "Pins win."})
		if got := s.kid().State; got != c.want {
			t.Errorf("%s is %s, want %s", name, got, c.want)
		}
	}
}
