package main

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
	"github.com/meanwhile/meanwhile/supervisor"
)

type screen struct {
	sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(p)
}

func (s *screen) shows(text string) bool {
	s.Lock()
	defer s.Unlock()
	return strings.Contains(s.text.String(), text)
}

func TestTheSubagentChecksInWhileItsParentIsBlocked(t *testing.T) {
	t.Chdir(t.TempDir())
	os.Clearenv() // the SDK looks there for keys and profiles
	t.Setenv("HOME", t.TempDir())
	quiet, last := scripted.NewGate(), scripted.NewGate()
	read := scripted.Do(scripted.Call{Name: "read", Input: map[string]any{"path": "."}})
	model := scripted.Start(scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(scripted.Call{Name: "explore", Input: map[string]any{"question": scripted.Tag("kid")}})}},
		"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{read.After(quiet), read, {Gate: last, Text: scripted.Result("kid")}}},
	})
	defer model.Close()
	h := &harness{
		client: anthropic.NewClient(option.WithBaseURL(model.URL), option.WithAPIKey("dummy")),
		model:  "scripted", supervisor: supervisor.New(), policy: meanwhile.Policy{CheckinAfterMs: 1000, Feature: "demo"},
	}
	var s screen
	answered := make(chan string, 1)
	go func() {
		answer, err := h.ask(t.Context(), scripted.Tag("main"), &s)
		if err != nil {
			answer = err.Error()
		}
		answered <- answer
	}()
	wait := func(what string, condition func() bool) {
		t.Helper()
		for deadline, poll := time.Now().Add(time.Minute), time.Tick(20*time.Millisecond); !condition(); <-poll {
			if time.Now().After(deadline) {
				t.Fatalf("gave up waiting for %s", what)
			}
		}
	}

	wait("a due reminder", func() bool {
		agents := h.supervisor.Snapshot().Agents
		return len(agents) == 2 && agents[1].Checkin.State == meanwhile.CheckinDue
	})
	quiet.Open()
	wait("the row and the card", func() bool { return s.shows("Waiting for explore") && s.shows(scripted.Checkin().Found) })
	last.Open()

	if answer := <-answered; answer != scripted.Result("main") {
		t.Fatalf("the answer is %q", answer)
	}
	parent := model.Requests("main")[1]
	if parent.Count(scripted.Result("kid")) != 1 || parent.Count(scripted.Checkin().Found)+parent.Reminders() != 0 {
		t.Errorf("the parent was told %q", parent.Texts)
	}
	if file, err := os.ReadFile(".claude/specs/demo/agent-status/explore.md"); !strings.Contains(string(file), "**Status:** DONE") {
		t.Errorf("the status file: %v\n%s", err, file)
	}
}
