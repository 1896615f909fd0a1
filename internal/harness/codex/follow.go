package codex

import (
	"cmp"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// follower reads what no hook tells in time: a check-in written beside a call
// that then runs for long, a rate limit, and the ends of turns and of background commands.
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
		ledger := ledgerOf(f.env, f.session, a.ID)
		r := ledger.round()
		agent := builderFor(f.env, &call, a.ID, r.Transcript)
		if len(a.BackgroundCalls) > 0 {
			ledger.endCommands(agent.Inferred(time.Time{}), command.gone)
		}
		if r.Transcript != "" {
			f.tails[a.ID] = cmp.Or(previous[a.ID], &harness.Tail{})
			f.read(agent, a, r)
		}
	}
	return call.Events
}

func (f *follower) read(agent harness.Builder, a meanwhile.Agent, r round) {
	var outcome meanwhile.State
	for text := range f.tails[a.ID].Lines(r.Transcript) {
		l := parseLine(text)
		// An agent that has started again may still have its last turn in the ledger.
		if l.Get("timestamp").Time().Before(a.StartedAt) {
			continue
		}
		l.said(agent, a.ID)
		if reset := l.limitReset(); !reset.IsZero() {
			agent.Inferred(time.Time{}).Add(meanwhile.KindUsage).LimitResetsAt = reset
		}
		outcome = cmp.Or(l.outcome(r), outcome)
		if l.kind() == "task_started" && outcome == meanwhile.StateDone {
			outcome = "" // the next turn has begun, and its hooks may have come first
		}
	}
	// Undated: the line is about the latest turn, so no hook still in flight outranks it.
	agent = agent.Inferred(time.Time{})
	switch {
	case outcome == meanwhile.StateDone && a.Parent == "":
		agent.Add(meanwhile.KindIdle)
	case outcome != "":
		agent.Ends(outcome)
	}
}
