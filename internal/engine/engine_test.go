package engine_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/engine"
	"github.com/meanwhile/meanwhile/internal/event"
)

// journal notes the agents that it has stored, and fails while err is set.
type journal struct {
	engine.Memory
	err    error
	stored sync.Map
}

func (j *journal) Commit(c core.Changes, keys []engine.EventKey) error {
	if j.err != nil {
		return j.err
	}
	for _, a := range c.Agents {
		j.stored.Store(a.ID, true)
	}
	return j.Memory.Commit(c, keys)
}

func (j *journal) has(agent string) bool {
	_, ok := j.stored.Load(agent)
	return ok
}

type fixture struct {
	*engine.Engine
	journal
	awake time.Duration
}

func newFixture() *fixture {
	f := &fixture{}
	now := func() core.Stamp { return core.Stamp{Wall: time.Unix(1e9, 0).Add(f.awake), Awake: f.awake} }
	f.Engine = engine.New(engine.Options{Machine: core.New(now(), "", "", core.Header{}, nil), Now: now, Journal: &f.journal})
	return f
}

func (f *fixture) send(agent string, kind meanwhile.Kind, id string) ([]meanwhile.Reply, error) {
	return f.Handle([]event.Event{{Event: meanwhile.Event{Agent: agent, Parent: "p", Kind: kind, EventID: id}}})
}

func TestRacingCallersAreStoredBeforeTheirReplyAndRemindedOnce(t *testing.T) {
	f := newFixture()
	if _, err := f.send("quiet", meanwhile.KindStart, ""); err != nil {
		t.Fatal(err)
	}
	f.awake = time.Hour
	var reminders atomic.Int64
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() {
			id := fmt.Sprint(i)
			if _, err := f.send(id, meanwhile.KindStart, ""); err != nil || !f.has(id) {
				t.Errorf("%s was answered before it was stored (%v)", id, err)
			}
			replies, _ := f.send("quiet", meanwhile.KindBoundary, id)
			reminders.Add(int64(len(replies[0].Directives)))
		})
	}
	wg.Wait()
	if reminders.Load() != 1 {
		t.Errorf("%d reminders left", reminders.Load())
	}
}

func TestAFailedCommitIsReportedAndMadeUpFor(t *testing.T) {
	f := newFixture()
	f.err = errors.New("disk full")
	if _, err := f.send("a", meanwhile.KindStart, "1"); !errors.Is(err, f.err) {
		t.Errorf("got %v", err)
	}
	if agents := f.Snapshot(core.Filter{}).Agents; len(agents) != 1 {
		t.Errorf("viewers see %v", agents)
	}
	f.err = nil
	if _, err := f.send("b", meanwhile.KindStart, "1"); err != nil || !f.has("a") || !f.has("b") {
		t.Errorf("got %v; a is stored: %v", err, f.has("a"))
	}
}
