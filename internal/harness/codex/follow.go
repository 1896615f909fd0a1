package codex

import (
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// follower reads what no hook tells in time: a check-in written beside a call
// that then runs for long, and the endings that have no hook.
type follower struct {
	env     harness.Env
	session harness.Session
	tails   map[string]*harness.Tail
}

func follow(env harness.Env, s harness.Session) harness.Follower {
	return &follower{env: env, session: s}
}

func (f *follower) Poll(_ time.Time, agents []meanwhile.Agent) (events []event.Event) {
	previous := f.tails
	f.tails = make(map[string]*harness.Tail, len(agents))
	for _, a := range agents {
		r := ledgerOf(f.env, f.session, a.ID).round()
		if r.Transcript == "" {
			continue
		}
		tail := previous[a.ID]
		if tail == nil {
			tail = &harness.Tail{}
		}
		f.tails[a.ID] = tail
		reader := sync.OnceValue(func() checkin.Reader { return readerFor(f.env, f.session, a.ID, r.Transcript) })
		for text := range tail.Lines(r.Transcript) {
			// An agent that has started again still has its last turn in the ledger.
			if l := parseLine(text); !l.Get("timestamp").Time().Before(a.StartedAt) {
				events = append(append(events, l.said(a.ID, reader)...), l.ending(r)...)
			}
		}
	}
	return events
}
