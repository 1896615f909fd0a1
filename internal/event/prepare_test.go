package event_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

func TestPrepareScrubsEveryTextAndCanRunTwice(t *testing.T) {
	const secret = "PLANTED9environment7value"
	reader := checkin.Reader{Scrubber: redact.New([]string{"HANDLE=" + secret}, "/project")}
	for _, kind := range []meanwhile.Kind{meanwhile.KindStart, meanwhile.KindText, meanwhile.KindReport, meanwhile.KindFinishing, "unknown"} {
		s := "Rotating the key " + secret
		once, err := event.Prepare(event.Event{Spawn: &event.Spawn{Name: s, Label: s}, Event: meanwhile.Event{
			Agent: "a", Kind: kind, EventID: s, Name: s, Label: s, Harness: s, Mode: s, Model: s,
			Text: "Current: " + s + "\nNext: deploy it again", Call: s, Tool: s, Digest: s, Withhold: s, Channel: meanwhile.Channel(s),
			Current: s, Why: s, Found: s, Next: "Deploy it again", Reason: s, Error: &meanwhile.RetryError{Code: s, Message: s},
		}}, reader)
		if data, _ := json.Marshal(once); err != nil || strings.Contains(string(data), "PLANTED") {
			t.Errorf("%s: got %s, %v", kind, data, err)
		}
		if twice, err := event.Prepare(once, reader); err != nil || !cmp.Equal(once, twice) {
			t.Errorf("%s: %v; the second run changed:\n%s", kind, err, cmp.Diff(once, twice))
		}
	}
}
