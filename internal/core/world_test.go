package core_test

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is a Machine with a clock and a journal. The journal holds only what
// TakeChanges gave it, so a change that the Machine fails to report is lost
// in a restart, as it would be in the daemon.
type world struct {
	t        failer
	m        *core.Machine
	now      core.Stamp
	override core.Override

	header  []byte
	agents  map[string][]byte
	entries []history.Entry
}

func newWorld(t failer) *world {
	w := &world{
		t: t, now: core.Stamp{Wall: time.Date(2026, 9, 9, 14, 0, 0, 0, time.UTC)},
		agents: map[string][]byte{},
	}
	w.m = core.New(w.now, "host", "", core.Header{}, nil)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) commit() {
	c := w.m.TakeChanges()
	w.entries = append(w.entries, c.Entries...)
	var err error
	for _, a := range c.Agents {
		w.agents[a.ID], err = json.Marshal(a)
		w.must(err)
		w.header, err = json.Marshal(c.Header)
		w.must(err)
	}
}

func (w *world) restart() {
	var header core.Header
	var agents []*core.Agent
	for _, id := range slices.Sorted(maps.Keys(w.agents)) {
		agents = append(agents, new(core.Agent))
		w.must(json.Unmarshal(w.agents[id], agents[len(agents)-1]))
		w.must(json.Unmarshal(w.header, &header))
	}
	w.m = core.New(w.now, "host", w.override, header, agents)
	w.commit()
}

// pass moves the wall clock and awake time, each by its own amount.
func (w *world) pass(wall, awake time.Duration) {
	w.now = core.Stamp{Wall: w.now.Wall.Add(wall), Awake: w.now.Awake + awake}
	w.m.Tick(w.now)
	w.commit()
}

func (w *world) wait(d time.Duration) { w.pass(d, d) }

func (w *world) setOverride(o core.Override) {
	w.override = o
	w.m.SetOverride(w.now, o)
	w.commit()
}

func (w *world) try(e event.Event) ([]meanwhile.Directive, error) {
	e, err := event.Prepare(e, checkin.Reader{Scrubber: redact.New(nil, "/project")})
	if err != nil {
		return nil, err
	}
	defer w.commit()
	return w.m.Apply(w.now, e)
}

func (w *world) send(e meanwhile.Event) []meanwhile.Directive {
	w.t.Helper()
	directives, err := w.try(event.Event{Event: e})
	w.must(err)
	return directives
}

func (w *world) snapshot() meanwhile.Snapshot { return w.m.Snapshot(core.Filter{All: true}) }

func (w *world) agent(id string) meanwhile.Agent {
	w.t.Helper()
	agents := w.m.Snapshot(core.Filter{All: true, Agent: id}).Agents
	if len(agents) != 1 {
		w.t.Fatalf("%d agents have the id %s", len(agents), id)
	}
	return agents[0]
}

// exceptSaid and unsaid leave out what is only live: it raises no revision, and a restart loses it.
var exceptSaid = cmpopts.IgnoreFields(meanwhile.Agent{}, "Said")

func unsaid(agents []meanwhile.Agent) []meanwhile.Agent {
	agents = slices.Clone(agents)
	for i := range agents {
		agents[i].Said = nil
	}
	return agents
}
