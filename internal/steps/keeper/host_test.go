package keeper_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/statusfile"
)

const table = `## Progress Steps
| # | Step ID | Name |
|---|---|---|
| 1 | plan | Plan |
| 2 | build | Build |
| 3 | check | Check |
`

// host is an engine over a project folder, with a clock that only the test moves.
type host struct {
	*testing.T
	project string
	engine  *engine.Engine
	now     core.Stamp
	policy  meanwhile.Policy
	log     []string
}

func newHost(t *testing.T, policy meanwhile.Policy) *host {
	h := &host{T: t, project: t.TempDir(), policy: policy, now: core.Stamp{Wall: time.Now().Add(-time.Second), Awake: time.Hour}}
	h.write(".git/HEAD", "ref: refs/heads/fix/login\n")
	h.boot(core.Header{}, nil)
	return h
}

func (h *host) boot(header core.Header, agents []*core.Agent) {
	h.engine = engine.New(engine.Options{
		Machine: core.New(h.now, "", "", header, agents), Journal: &engine.Memory{}, Now: func() core.Stamp { return h.now },
		Logf: func(format string, args ...any) { h.log = append(h.log, fmt.Sprintf(format, args...)) },
	})
}

func (h *host) write(path, text string) {
	path = filepath.Join(h.project, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		h.Fatal(err)
	}
}

// send takes an event as JSON, and returns the text of what it brought.
func (h *host) send(agent, fields string, edits ...func(*event.Event)) (texts string) {
	h.Helper()
	e := event.Event{Event: meanwhile.Event{Agent: agent, Policy: &h.policy, Project: h.project}}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &e); err != nil {
		h.Fatal(err)
	}
	for _, edit := range edits {
		edit(&e)
	}
	replies, err := h.engine.Handle([]event.Event{e})
	if err != nil || replies[0].Error != "" {
		h.Fatal(err, replies)
	}
	for _, d := range replies[0].Directives {
		texts += string(d.Kind) + ": " + d.Text
	}
	return texts
}

func (h *host) start(agent, definition, prompt string) string {
	h.Helper()
	return h.send(agent, `"kind":"start","name":"kit:coder","parent":"main","label":"Fix it"`, func(e *event.Event) {
		e.Plan, e.Dispatch = event.ReadPlan(definition, meanwhile.ChannelTool), event.ReadDispatch(prompt)
	})
}

func (h *host) begin(agent string, steps ...string) {
	h.Helper()
	for _, step := range steps {
		h.send(agent, `"kind":"step","action":{"verb":"begin","step":"`+step+`"}`)
	}
}

func (h *host) path(name string) string {
	feature, file, _ := strings.Cut(name, "/")
	return filepath.Join(h.project, ".claude", "specs", feature, "agent-status", file+".md")
}

func (h *host) text(name string) string {
	data, _ := os.ReadFile(h.path(name))
	return string(data)
}

// want checks a file, given as "FEATURE/AGENT", against "STATUS id=STATUS ...".
func (h *host) want(name, want string) statusfile.State {
	h.Helper()
	f, err := statusfile.Read(h.path(name))
	if err != nil {
		h.Fatal(err, h.log)
	}
	s := f.State()
	got := string(s.Status)
	for _, step := range s.Steps {
		got += fmt.Sprintf(" %s=%s", step.ID, step.Status)
	}
	if got != want {
		h.Errorf("%s is\n  %s\nwant\n  %s", name, got, want)
	}
	if s.Status != statusfile.InProgress && strings.Contains(h.text(name), "IN_PROGRESS") {
		h.Errorf("a finished file holds IN_PROGRESS:\n%s", h.text(name))
	}
	return s
}

func (h *host) agent(id string) meanwhile.Agent {
	return h.engine.Snapshot(core.Filter{All: true, Agent: id}).Agents[0]
}

func (h *host) contains(what, text string, want bool, part string) {
	h.Helper()
	if strings.Contains(text, part) != want {
		h.Errorf("%s: holds %q is %v:\n%s", what, part, !want, text)
	}
}
