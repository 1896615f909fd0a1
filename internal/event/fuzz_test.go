package event_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// FuzzPrepare takes an event from a sender's line to the daemon. Each $ in the
// line stands for a secret of the sender's environment.
func FuzzPrepare(f *testing.F) {
	for _, seed := range []string{
		`{"agent":"a","kind":"start","parent":"p","name":"$","label":"\u001b[1m$","cannot":{"stop":"$"},"steps":[{"id":"$","name":"$"}]}`,
		`{"agent":"a","kind":"finishing","text":"Current: Reading $ in /etc/x\nNext: fix the lexer\nStep: $ - $","at":"2026-09-09T14:30:08+02:00"}`,
		`{"agent":"a","kind":"report","current":"Reading the lexer","why":"$","eventId":"$","policy":{"steps":"on"}}`,
		`{"agent":"a","kind":"retry","attempt":2.0,"retryDelayMs":523.7,"error":{"code":"$","message":"$"},"reason":"$"}`,
		`{"agent":"a","kind":"step","action":{"verb":"fail","error":"$"},"spawn":{"name":"$","dispatch":{"feature":"$"}}}`,
		`{"agent":"a","kind":"end","outcome":"$"}`,
		`{"agent":"a","kind":"$","then":"$","outcome":"$","reading":{"verdict":"$"},"plan":{"channel":"$"},"policy":{"steps":"$"}}`,
		`{"agent":"a","kind":"end","at":"$"}`,
		`{"agent":"a","kind":"start","cannot":{"$":1}}`,
		`{"agent":"a","kind":"end","pid":"$"} $`,
	} {
		f.Add(seed)
	}
	const secret = "PLANTED9environment7value"
	sender := checkin.Reader{Scrubber: redact.New([]string{"A_TOKEN=" + secret}, "/project")}
	f.Fuzz(func(t *testing.T, line string) {
		var e event.Event
		err := event.Decode([]byte(strings.ReplaceAll(line, "$", secret)), &e)
		if err == nil {
			e, err = event.Prepare(e, sender)
		}
		if err != nil {
			if text := err.Error(); strings.Contains(text, secret) || redact.Plain(text) != text {
				t.Fatalf("the error quotes the input: %q", text)
			}
			return
		}
		if e.Text+e.Current+e.Why+e.Found+e.Next != "" {
			t.Fatalf("text survived: %+v", e)
		}
		sent := encode(t, e)
		if scrubbed := encode(t, withoutUnscrubbed(e)); strings.Contains(scrubbed, secret) || strings.Contains(scrubbed, `"\u001b`) {
			t.Fatalf("not scrubbed: %s", scrubbed)
		}

		var received event.Event
		if err = event.Decode([]byte(sent), &received); err == nil {
			received, err = event.Prepare(received, checkin.Reader{})
		}
		if again := encode(t, received); err != nil || again != sent {
			t.Fatalf("%v; the daemon made\n%s\nof\n%s", err, again, sent)
		}
	})
}

// withoutUnscrubbed blanks what Prepare passes on as it is: ids and folders.
func withoutUnscrubbed(e event.Event) event.Event {
	e.Agent, e.Parent, e.Project = "", "", ""
	if e.Policy != nil {
		e.Policy = &meanwhile.Policy{Scope: e.Policy.Scope, Steps: e.Policy.Steps}
	}
	return e
}

func encode(t *testing.T, e event.Event) string {
	t.Helper()
	data, err := json.Marshal(e)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
