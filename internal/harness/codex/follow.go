package codex

import (
	"cmp"
	"path/filepath"
	"strings"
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
	index   harness.Tail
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
		if a.ID == f.session.Root {
			f.readTitle(agent, r.Transcript)
		}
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

func (f *follower) readTitle(main harness.Builder, transcript string) {
	for text := range f.index.Lines(filepath.Join(configDir(f.env), "session_index.jsonl")) {
		l := parseLine(text)
		if title := l.Get("thread_name").Str; l.Get("id").Str == f.session.Root && madeUp(title, f.session.Root, transcript) {
			main.Titled(title)
		}
	}
}

// madeUp reports whether a title is known not to be the first prompt, which is Codex's until it has a better one.
func madeUp(title, agent, transcript string) bool {
	for text := range strings.Lines(harness.Head(transcript)) {
		if item := parseLine(text).item(agent); item.Get("type").Str == "UserMessage" {
			return !harness.Opening(title, harness.Paragraphs(item.Get("content.#.text")))
		}
	}
	return false
}

func (f *follower) read(agent harness.Builder, a meanwhile.Agent, r round) {
	var outcome meanwhile.State
	var failure *meanwhile.RetryError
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
		// Its message may be a provider's whole reply, so only the status is taken.
		if l.outcome(r) == meanwhile.StateFailed {
			failure = &meanwhile.RetryError{ProviderStatus: retryError(l.Get("payload.error.message").Str).ProviderStatus}
		}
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
		agent.Ends(outcome).Error = failure
	}
}
