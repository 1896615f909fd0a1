package claude

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// metaGrace lets a hook, which knows the outcome, end a child first.
	metaGrace = time.Second
	// statusGrace is how far the session file and the hooks may be apart.
	statusGrace = 2 * time.Second
	// lastLines is how long an ended child's transcript may still grow.
	lastLines = 2 * time.Second
)

type follower struct {
	env     harness.Env
	session harness.Session
	trails  map[string]*trail
	// unexplainedAt is since when the session file has shown a dialog that no hook has told of.
	unexplainedAt time.Time
	// claimed holds the shells that have been taken for an approval.
	claimed map[int]bool
}

func follow(env harness.Env, s harness.Session) harness.Follower {
	// The main agent's transcript tells of background tasks even after an interrupt has ended it.
	trails := map[string]*trail{s.Root: {id: s.Root, path: s.Transcript, main: true, renamed: harness.LedgerOf(env.Home, s.PID).At("renamed", s.Root)}}
	return &follower{env: env, session: s, trails: trails, claimed: map[int]bool{}}
}

func (f *follower) Poll(now time.Time, agents []meanwhile.Agent) []event.Event {
	call := harness.Call{Session: f.session}
	for _, a := range agents {
		t := cmp.Or(f.trails[a.ID], &trail{id: a.ID})
		t.startedAt, t.liveAt, f.trails[a.ID] = a.StartedAt, now, t
	}
	maps.DeleteFunc(f.trails, func(_ string, t *trail) bool { return !t.main && now.Sub(t.liveAt) > lastLines })
	ids := slices.Sorted(maps.Keys(f.trails))
	for _, id := range ids {
		t := f.trails[id]
		t.Builder = harness.NewBuilder(f.env, &call, id, func() string { return t.brief.task }).Inferred(time.Time{})
		if t.meta.writtenAt.IsZero() {
			t.path = transcriptOf(f.session, id)
		}
	}

	for _, a := range agents {
		if t := f.trails[a.ID]; !t.main {
			f.pollMeta(now, a, t)
		}
	}
	for _, id := range ids {
		t := f.trails[id]
		for text := range t.tail.Lines(t.path) {
			switch l := parseLine(text); {
			case l.kind() == "queue-operation" && l.Get("operation").Str == "enqueue":
				readNotice(l.Get("content").Str).add(t.Builder, l.at(), ids...)
			case t.main && (l.kind() == "ai-title" || l.kind() == "custom-title"):
				t.readTitle(l)
			case !l.at().Before(t.startedAt):
				t.read(l)
			}
		}
		if inWorkflow(t.path) {
			f.pollWorkflow(t)
		}
	}
	st := readStatus(f.env, f.session)
	f.pollDialogs(now, st, agents)
	f.pollRest(now, st, agents)
	return call.Events
}

// inProcess reports whether the session's own process runs a, which is not so of a teammate in a pane.
func (f *follower) inProcess(a meanwhile.Agent) bool {
	t := f.trails[a.ID]
	return t.main || !t.meta.writtenAt.IsZero()
}

// parked reports whether a child may have stopped only until its own background work wakes it.
func parked(a meanwhile.Agent) bool {
	return len(a.BackgroundCalls) > 0 || a.Activity != nil && a.Activity.Phase == meanwhile.PhaseWaitingSubagents
}

func (f *follower) pollMeta(now time.Time, a meanwhile.Agent, t *trail) {
	m, ok := readMeta(t.path)
	if !ok {
		return
	}
	if !t.brief.asked {
		before := t.brief
		t.brief = readBrief(t.path)
		if t.brief.found != before.found || t.brief.asked || t.meta.writtenAt.IsZero() {
			m.describe(t.Builder, f.session, t.brief)
		}
	}
	switch over := m.Finished || m.StoppedByUser; {
	case over && now.Sub(m.writtenAt) < metaGrace:
		return
	case m == t.meta:
	case m.StoppedByUser:
		t.Inferred(m.writtenAt).Ends(meanwhile.StateCancelled)
	case m.Finished && !parked(a):
		t.Inferred(m.writtenAt).Ends(meanwhile.StateDone)
	}
	t.meta = m
}

// pollRest closes whatever no hook has, once the harness says that nothing is at work.
func (f *follower) pollRest(now time.Time, st status, agents []meanwhile.Agent) {
	if !st.resting() || st.since.IsZero() || now.Sub(st.since) < statusGrace {
		return
	}
	for _, a := range agents {
		switch t := f.trails[a.ID]; {
		case a.State == meanwhile.StateIdle || !f.inProcess(a) || !st.since.After(t.endedAt):
		case t.main:
			t.endedAt = st.since
			t.Inferred(st.since).Add(meanwhile.KindIdle)
		case parked(a):
			t.endedAt = st.since // or this rest would end it as it wakes
		default:
			t.endsAt(st.since)
		}
	}
}
