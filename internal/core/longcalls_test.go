package core_test

import (
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

func TestCallsThatKeepWritingShareOneCommitABeat(t *testing.T) {
	at := func(second int) core.Stamp {
		return core.Stamp{Wall: time.Unix(1e9+int64(second), 0), Awake: time.Duration(second) * time.Second}
	}
	m := core.New(at(0), "", "", core.Header{}, nil)
	for i, id := range []string{"x", "y", "z"} {
		e := meanwhile.Event{Agent: "a", Kind: meanwhile.KindToolStart, Call: id, Tool: "Bash", PID: 7}
		if _, err := m.Apply(at(i), event.Event{Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	m.Tick(at(599))
	m.TakeChanges()
	commits := 0
	for second := 600; second < 630; second++ {
		for _, c := range m.OpenCalls() {
			m.Observe(at(second), c, core.Observation{State: meanwhile.ProcessBusy, OutputAt: at(second).Wall})
		}
		changes := m.TakeChanges()
		commits += len(changes.Agents)
		if len(changes.Entries) > 0 {
			t.Errorf("a sample made the entries %+v", changes.Entries)
		}
	}
	if commits != 10 {
		t.Errorf("30 s of output made %d commits", commits)
	}
	m.Tick(at(630))
	a, _ := m.Agent("a")
	if len(a.Signals) != 3 || !a.Signals[2].OutputAt.Equal(at(629).Wall) {
		t.Errorf("after the last write the signals are %+v", a.Signals)
	}
}
