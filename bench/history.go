//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	pastEvents     = 1_000_000
	eventsPerAgent = 200
	// pastLength is just inside what is kept by default, so that nothing is pruned.
	pastLength = 30*24*time.Hour - time.Hour
)

func (b *bench) history() {
	in := b.newInstance()
	in.writeHistory()
	var starts []time.Duration
	for range 9 {
		in.stopDaemon()
		starts = append(starts, in.startDaemon())
	}
	if stats := must(in.Stats(context.Background())); len(stats.Groups) == 0 {
		panic("the history is empty")
	}
	took, size := percentile(starts, 50), must(os.Stat(in.Home.Journal())).Size()
	report("Start-up with a million events of history", fmt.Sprintf("%s; the journal is %d MiB", ms(took), size/mib), "500 ms", took < 500*time.Millisecond)
	s := in.newSession(20 << 10)
	b.compare(s, s.rowSubjects(", 30 days of history"))
}

// writeHistory runs the daemon's own engine and journal on a clock of ours.
func (in *instance) writeHistory() {
	check(home.MakeDir(in.Home.State))
	journal := must(store.Open(in.Home.Journal()))
	defer journal.Close()
	now := core.Stamp{Wall: time.Now().Add(-pastLength)}
	e := engine.New(engine.Options{Machine: core.New(now, "bench", "", core.Header{}, nil), Now: func() core.Stamp { return now }, Journal: journal})
	const sessions = pastEvents / eventsPerAgent / sessionSize
	for n := range sessions {
		agents := newSession(n, in.project)
		for round := range eventsPerAgent {
			const step = pastLength / sessions / eventsPerAgent
			now.Wall, now.Awake = now.Wall.Add(step), now.Awake+time.Second
			var events []event.Event
			for _, a := range agents {
				next := a.next(now.Wall)
				if round == eventsPerAgent-1 {
					next.Kind = meanwhile.KindEnd
				}
				events = append(events, next)
			}
			must(e.Handle(events))
		}
		check(journal.Fold())
	}
}
