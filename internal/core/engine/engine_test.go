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
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/event"
)

// journal notes the agents that it has stored, and fails while err is set.
type journal struct {
	engine.Memory
	err    error
	stored sync.Map
	keys   int
}

func (j *journal) Commit(c core.Changes, keys []engine.EventKey) error {
	if j.err != nil {
		return j.err
	}
	for _, a := range c.Agents {
		j.stored.Store(a.ID, true)
	}
	j.keys += len(keys)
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

func TestWhatAFailedCommitDrewIsSentOnceItRecovers(t *testing.T) {
	f := newFixture()
	_, _ = f.send("quiet", meanwhile.KindStart, "start")
	f.awake = time.Hour
	_, _ = f.send("stopped", meanwhile.KindStart, "start")
	if _, err := f.Command("stopped", time.Time{}, meanwhile.CommandStop, "", ""); err != nil {
		t.Fatal(err)
	}
	for _, agent := range []string{"quiet", "stopped"} {
		f.err = errors.New("disk full")
		if _, err := f.send(agent, meanwhile.KindBoundary, "lost"); err == nil {
			t.Fatal("the commit did not fail")
		}
		f.err = nil
		if replies, err := f.send(agent, meanwhile.KindBoundary, "next"); err != nil || len(replies[0].Directives) != 1 {
			t.Errorf("%s: got %v, %v", agent, replies, err)
		}
	}
}

func TestForgetErasesOnlyOnceAllIsCommitted(t *testing.T) {
	f := newFixture()
	f.err = errors.New("disk full")
	_, _ = f.send("a", meanwhile.KindEnd, "1")
	erased := 0
	erase := func([]string) error {
		erased++
		if !f.has("a") {
			t.Error("a later commit would bring the agent back")
		}
		return nil
	}
	remaining := func() int { return len(f.Snapshot(core.Filter{All: true}).Agents) }
	if err := f.Forget([]string{"a"}, erase); err == nil || remaining() != 1 {
		t.Errorf("on a full disk: %v, and %d agents remain", err, remaining())
	}
	f.err = nil
	if err := f.Forget([]string{"a"}, erase); err != nil || erased != 1 || remaining() != 0 {
		t.Errorf("got %v after %d erasures, and %d agents remain", err, erased, remaining())
	}
}

func TestAnIdlePollLeavesNoKey(t *testing.T) {
	f := newFixture()
	_, _ = f.send("a", meanwhile.KindStart, "start")
	_, _ = f.send("a", event.KindPoll, "poll")
	if f.keys != 1 {
		t.Errorf("%d keys are kept", f.keys)
	}
}
