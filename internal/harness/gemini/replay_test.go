package gemini

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// TestRecordedSession replays a run of Gemini CLI 0.72.0 against the scripted
// model: a retry, then two children at once. One repeats a command around a
// denied one, and the other answers with text until it fails. A line is a hook's
// payload, or a record that had been added to an agent's transcript by then.
// Ids are renamed, and paths and the harness's prose are cut.
func TestRecordedSession(t *testing.T) {
	s := newSession(t)
	trace, err := os.ReadFile("testdata/two-children.jsonl")
	s.must(err)
	var got strings.Builder
	var all []event.Event
	for line := range strings.Lines(string(trace)) {
		var entry struct {
			Hook, Agent string
			Record      json.RawMessage
			Payload     map[string]json.RawMessage
		}
		if s.must(json.Unmarshal([]byte(line), &entry)); entry.Hook == "" {
			s.append(s.transcript(entry.Agent), string(entry.Record)+"\n")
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

	const golden = "testdata/two-children.golden"
	if *update {
		s.must(os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(golden)
	s.must(err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("(-want +got); -update rewrites the file:\n%s", diff)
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
}
