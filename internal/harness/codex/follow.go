package codex

import (
	"cmp"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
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

func (f *follower) Poll(_ time.Time, agents []meanwhile.Agent) []event.Event {
	call, previous := harness.Call{Session: f.session}, f.tails
	f.tails = make(map[string]*harness.Tail, len(agents))
	for _, a := range agents {
		r := ledgerOf(f.env, f.session, a.ID).round()
		if r.Transcript == "" {
			continue
		}
		tail := cmp.Or(previous[a.ID], &harness.Tail{})
		f.tails[a.ID] = tail
		agent := builderFor(f.env, &call, a.ID, r.Transcript)
		for text := range tail.Lines(r.Transcript) {
			// An agent that has started again still has its last turn in the ledger.
			if l := parseLine(text); !l.Get("timestamp").Time().Before(a.StartedAt) {
				l.said(agent, a.ID)
				if outcome := l.outcome(r); outcome != "" {
					// Undated: the line is about the latest turn, so no hook still in flight outranks it.
					agent.Inferred(time.Time{}).Ends(outcome)
				}
			}
		}
	}
	return call.Events
}
