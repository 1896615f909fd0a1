package opencode_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// brief is an event's kind and whatever else tells it apart.
func brief(e event.Event) string {
	words := []string{string(e.Kind), e.Tool, e.Reason, string(e.Outcome), string(e.Then)}
	if e.Kind == meanwhile.KindStart {
		words = append(words, e.Name, e.Label)
	}
	if e.Tentative {
		words = append(words, "tentative")
	}
	if e.Failed {
		words = append(words, "failed")
	}
	if e.Error != nil && e.Kind == meanwhile.KindRetry {
		words = append(words, fmt.Sprintf("attempt %d in %dms: %s", e.Attempt, e.RetryDelayMs, e.Error.Message))
	}
	if e.Reading != nil {
		words = append(words, string(e.Reading.Verdict))
	}
	for _, step := range e.Steps {
		words = append(words, step.Status)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// hear returns what the messages of one session come to, a request to a line.
// Prompts, arguments and output in them are the word PRIVATE.
func hear(t *testing.T, messages ...string) string {
	t.Helper()
	env, decode := adaptertest.New(t).Env, opencode.Adapter().Bridge()
	env.Now = time.UnixMilli(0) // which the recorded delays count from
	var words []string
	for _, m := range messages {
		call, err := decode(env, []byte(m))
		if err != nil {
			t.Fatal(err)
		}
		if data, _ := json.Marshal(call.Events); strings.Contains(string(data), "PRIVATE") {
			t.Errorf("an event holds private text: %s", data)
		}
		for _, e := range call.Events {
			words = append(words, brief(e))
		}
	}
	return strings.ReplaceAll(strings.Join(words, ", "), ", model-request", "\nmodel-request")
}

// TestRecordedSessions replays sessions of the real OpenCode, cut down to the
// messages that the plugin makes of them.
func TestRecordedSessions(t *testing.T) {
	adaptertest.Recordings(t, "testdata", func(t *testing.T, recording string) (got string) {
		sessions := map[string][]string{}
		for line := range strings.Lines(recording) {
			who := gjson.Get(line, "who").Str
			sessions[who] = append(sessions[who], gjson.Get(line, "event").Raw)
		}
		for _, who := range []string{"main", "a", "b"} {
			if sessions[who] != nil {
				got += "# " + who + "\n" + hear(t, sessions[who]...) + "\n"
			}
		}
		return got
	})
}

func TestEndings(t *testing.T) {
	const (
		child   = `{"type":"start","session":"c","parent":"p","agent":"general","prompt":"PRIVATE"}`
		running = `{"type":"message.part.updated","part":{"type":"tool","tool":"bash","callID":"1","state":{"status":"running"}}}`
		idle    = `{"type":"session.status","status":{"type":"idle"}}`
	)
	for name, c := range map[string]struct {
		messages []string
		want     string
	}{
		"an abort without an error": {[]string{child, running, idle, idle, running}, "start general, tool-start bash, end cancelled"},
		"an error":                  {[]string{child, `{"type":"session.error","error":{"name":"APIError"}}`, idle}, "start general, end failed"},
		"an exit at work":           {[]string{child, `{"type":"close"}`}, "start general, end cancelled"},
		"the user's shell command":  {[]string{`{"type":"start","session":"m"}`, idle, `{"type":"close"}`}, "start idle main, idle, end"},
	} {
		if got := hear(t, c.messages...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACommandIsTheSameHoweverItIsDescribed(t *testing.T) {
	digest := func(input string) string {
		env, decode := adaptertest.New(t).Env, opencode.Adapter().Bridge()
		_, _ = decode(env, []byte(`{"type":"start","session":"m","prompt":"go"}`)) // the next call fails if this one has
		call, err := decode(env, []byte(`{"type":"message.part.updated","part":{"type":"tool","tool":"bash","state":{"status":"running","input":`+input+`}}}`))
		if err != nil {
			t.Fatal(err)
		}
		return call.Events[0].Digest
	}
	first := digest(`{"command":"make","description":"Build"}`)
	if first != digest(`{"command":"make","description":"Build again"}`) || first == digest(`{"command":"make test","description":"Build"}`) {
		t.Error("the digest does not go by the command alone")
	}
}
