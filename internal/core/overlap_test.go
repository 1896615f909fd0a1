package core_test

import (
	"slices"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

func TestTheCallThatAParentWaitsInOverlapsNoChilds(t *testing.T) {
	now := core.Stamp{Wall: time.Unix(1e9, 0)}
	m := core.New(now, "", "", core.Header{}, nil)
	for _, e := range []meanwhile.Event{
		{Agent: "p", Kind: meanwhile.KindToolStart, Tool: "task", PID: 7},
		{Agent: "c", Kind: meanwhile.KindStart, Parent: "p"},
		{Agent: "c", Kind: meanwhile.KindToolStart, Tool: "bash"},
	} {
		if _, err := m.Apply(now, event.Event{Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	m.Tick(core.Stamp{Wall: now.Wall.Add(time.Hour), Awake: time.Hour})
	if calls := slices.DeleteFunc(m.OpenCalls(), func(c core.OpenCall) bool { return !c.Long }); len(calls) != 1 || calls[0].Agent != "c" || !calls[0].SharedAt.IsZero() {
		t.Errorf("long calls = %+v", calls)
	}
}
