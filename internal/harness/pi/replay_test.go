package pi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// agent is one session's decoder.
type agent struct {
	t      *testing.T
	env    harness.Env
	decode harness.Decoder
}

// newAgent returns one that shares the session's files, with a process's variables of its own.
func newAgent(s *adaptertest.Session, environ ...string) *agent {
	env := s.Env
	env.Environ = append(environ, env.Environ...)
	return &agent{s.T, env, pi.Adapter().Bridge()}
}

// hear returns the events of the last message.
func (a *agent) hear(messages ...string) (events []event.Event) {
	a.t.Helper()
	for _, m := range messages {
		call, err := a.decode(a.env, []byte(m))
		if err != nil {
			a.t.Fatal(err)
		}
		events = call.Events
	}
	return events
}

// brief is an event's kind and whatever else tells it apart.
func brief(e event.Event) string {
	words := []string{string(e.Kind), e.Tool, e.Reason, e.Withhold, string(e.Outcome), string(e.Then)}
	if e.Kind == meanwhile.KindStart && e.Parent != "" {
		words = append(words, "of", e.Parent, "as", e.Name, e.Label)
	}
	if e.Background && (e.Kind == meanwhile.KindStart || e.Kind == event.KindDescribe) {
		words = append(words, "background")
	}
	if e.Guess {
		words = append(words, "guess")
	}
	if e.Failed {
		words = append(words, "failed")
	}
	if e.Attempt > 0 {
		words = append(words, fmt.Sprintf("attempt %d in %dms", e.Attempt, e.RetryDelayMs))
	}
	if e.Error != nil {
		words = append(words, fmt.Sprint(*e.Error))
	}
	if r := e.Reading; r != nil && r.Bare {
		words = append(words, string(r.Verdict), "bare")
	} else if r != nil {
		words = append(words, string(r.Verdict))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// TestRecordedSessions replays sessions of the real Pi, cut down to the fields
// that the extension forwards. Those named standin have a stand-in for Gentle Agents.
func TestRecordedSessions(t *testing.T) { adaptertest.Recordings(t, "testdata", replay) }

// replay returns the events, on one line for as long as their agent is the same
// and no new request goes out.
func replay(t *testing.T, recording string) string {
	s, agents := adaptertest.New(t), map[string]*agent{}
	var out strings.Builder
	var root, last string
	for line := range strings.Lines(recording) {
		who, message := gjson.Get(line, "who").Str, gjson.Get(line, "event")
		if agents[who] == nil {
			if root == "" {
				root = "MEANWHILE_PI_ROOT=" + message.Get("pid").Raw + ":" + who
			}
			agents[who] = newAgent(s, root, gjson.Get(line, "env.0").Str)
		}
		for _, e := range agents[who].hear(message.Raw) {
			if e.Agent != last || e.Kind == meanwhile.KindModelRequest {
				fmt.Fprintf(&out, "\n%s: %s", e.Agent, brief(e))
			} else {
				fmt.Fprintf(&out, ", %s", brief(e))
			}
			last = e.Agent
		}
	}
	return strings.TrimSpace(out.String()) + "\n"
}
