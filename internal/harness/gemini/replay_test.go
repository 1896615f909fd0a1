package gemini

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// TestRecordedSession replays a run of Gemini CLI 0.72.0 against the scripted
// model: a retry, then two children at once. One repeats a command around a
// denied one, and the other answers with text until it fails. A line is a hook's
// payload, or a record that had been added to an agent's transcript by then.
// Ids are renamed, and paths and the harness's prose are cut.
func TestRecordedSession(t *testing.T) { adaptertest.Recordings(t, "testdata", replay) }

func replay(t *testing.T, recording string) string {
	s := newSession(t)
	var got strings.Builder
	var all []event.Event
	for line := range strings.Lines(recording) {
		var entry struct {
			Hook, Agent string
			Record      json.RawMessage
			Payload     map[string]json.RawMessage
		}
		s.Must(json.Unmarshal([]byte(line), &entry))
		if entry.Hook == "" {
			s.Append(s.transcript(entry.Agent), string(entry.Record)+"\n")
			continue
		}
		fields := jsonObject{}
		for key, value := range entry.Payload {
			fields[key] = value
		}
		call := s.hook(entry.Hook, fields)
		s.wantReply(call, "", "")
		all = append(all, call.Events...)
		fmt.Fprintln(&got, strings.TrimSpace(fmt.Sprintf("%-13s%s", entry.Hook, summary(call.Events))))
	}

	var results []string
	for _, e := range all {
		if e.Agent == "kid" && e.Kind == meanwhile.KindToolEnd && e.Tool == shellTool && !e.Failed {
			results = append(results, e.Digest)
		}
	}
	if len(results) != 2 || results[0] != results[1] {
		t.Errorf("the same output from two processes has the digests %q", results)
	}
	if sent, _ := json.Marshal(all); strings.Contains(string(sent), "SECRET") || strings.Contains(string(sent), "do the task") {
		t.Error("an event holds an argument, a result or a prompt")
	}
	return got.String()
}
