// Package adaptertest is what the tests of adapters share. It lies outside
// internal/harness because it holds an engine, which no adapter may import.
package adaptertest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// Session is an adapter's surroundings: a throwaway HOME, fake time and an engine.
type Session struct {
	*testing.T
	// User is the HOME.
	User   string
	Env    harness.Env
	Awake  time.Duration
	Engine *engine.Engine
}

// New returns a Session whose environment is HOME and the given variables.
func New(t *testing.T, environ ...string) *Session {
	user := t.TempDir()
	s := &Session{T: t, User: user, Env: harness.Env{
		Home: home.Under(filepath.Join(user, "meanwhile")), Dir: filepath.Join(user, "project"),
		Environ:    append([]string{"HOME=" + user}, environ...),
		Executable: filepath.Join(user, `it's a "folder"`, "meanwhile"),
		Now:        time.Date(2026, 9, 9, 14, 0, 0, 0, time.UTC),
		Digest:     func(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) },
	}}
	now := func() core.Stamp { return core.Stamp{Wall: s.Env.Now, Awake: s.Awake} }
	s.Engine = engine.New(engine.Options{Machine: core.New(now(), "", "", core.Header{}, nil), Now: now, Journal: &engine.Memory{}})
	return s
}

// Must ends the test on an error.
func (s *Session) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Equal fails the test if got differs from want.
func (s *Session) Equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Wait moves both clocks on.
func (s *Session) Wait(d time.Duration) { s.Env.Now, s.Awake = s.Env.Now.Add(d), s.Awake+d }

// Read returns the text of a file that must exist.
func (s *Session) Read(path string) string {
	s.Helper()
	return Recording(s.T, path)
}

// Write replaces a file, and dates it by the fake clock.
func (s *Session) Write(path, text string) {
	s.Helper()
	s.Must(s.put(path, text, os.O_TRUNC))
}

// Append adds to a file, which it creates if need be.
func (s *Session) Append(path, text string) {
	s.Helper()
	s.Must(s.put(path, text, os.O_APPEND))
}

func (s *Session) put(path, text string, mode int) error {
	_ = home.MakeDir(filepath.Dir(path)) // if it fails, so does the next line
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.WriteString(text); err != nil {
		return err
	}
	return os.Chtimes(path, s.Env.Now, s.Env.Now)
}

// Apply hands events to the engine, which must take them all.
func (s *Session) Apply(events []event.Event) []meanwhile.Directive {
	s.Helper()
	directives, refusals := s.apply(events)
	for _, refusal := range refusals {
		s.Errorf("the adapter made an event that is refused: %s", refusal)
	}
	return directives
}

func (s *Session) apply(events []event.Event) (directives []meanwhile.Directive, refusals []string) {
	for i := range events {
		if events[i].At.IsZero() {
			events[i].At = s.Env.Now
		}
	}
	replies, err := s.Engine.Handle(events)
	s.Must(err)
	for _, r := range replies {
		directives = append(directives, r.Directives...)
		if r.Error != "" {
			refusals = append(refusals, r.Error)
		}
	}
	return directives, refusals
}

// Agents returns every agent, ended ones included.
func (s *Session) Agents() []meanwhile.Agent { return s.Engine.Snapshot(core.Filter{All: true}).Agents }

// JSON encodes plain values.
func JSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// Reply applies a call's events, and returns what its hook would print.
func (s *Session) Reply(call harness.Call) []byte {
	s.Helper()
	out, _ := call.Answer(s.Apply(call.Events))
	return out
}
