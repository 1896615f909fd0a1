package pi_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/home"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// agent is one session's decoder.
type agent struct {
	t      *testing.T
	env    harness.Env
	decode harness.Decoder
}

func newAgent(t *testing.T, h home.Home, environ ...string) *agent {
	digest := func(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }
	return &agent{t, harness.Env{Home: h, Environ: append(environ, "HOME="+h.State), Digest: digest}, pi.Adapter().Bridge()}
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
	if e.Error != nil {
		words = append(words, fmt.Sprintf("attempt %d in %dms %v", e.Attempt, e.RetryDelayMs, *e.Error))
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
func TestRecordedSessions(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, golden := replay(t, path), strings.TrimSuffix(path, ".jsonl")+".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got); -update rewrites the file:\n%s", diff)
			}
		})
	}
}

// replay returns the events, on one line for as long as their agent is the same
// and no new request goes out.
func replay(t *testing.T, path string) string {
	recording, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	h, agents := home.Under(t.TempDir()), map[string]*agent{}
	var out strings.Builder
	var root, last string
	for line := range strings.Lines(string(recording)) {
		who, message := gjson.Get(line, "who").Str, gjson.Get(line, "event")
		if agents[who] == nil {
			if root == "" {
				root = "MEANWHILE_PI_ROOT=" + message.Get("pid").Raw + ":" + who
			}
			agents[who] = newAgent(t, h, root, gjson.Get(line, "env.0").Str)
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
