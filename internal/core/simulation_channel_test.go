package core_test

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/event"
)

// channel is all between an agent and the core: hooks, the spool, the daemon and its disk.
type channel struct {
	up      bool
	boots   int
	engine  *engine.Engine
	journal *journal
	// committed is the model as of the last commit, while commits fail.
	committed *model

	lossPercent int
	held        []*message // not yet sent, while their agents go on
	stuck       []*message // in hooks that will give up and spool them
	spool       []*message
	sent        []*message // whose hooks have returned
}

// journal keeps what the daemon's does, as JSON.
type journal struct {
	broken bool
	header []byte
	agents map[string][]byte
	seen   map[engine.EventKey]bool
}

func newJournal() *journal {
	return &journal{header: []byte("{}"), agents: map[string][]byte{}, seen: map[engine.EventKey]bool{}}
}

func (j *journal) Seen(key engine.EventKey) (bool, error) { return j.seen[key], nil }

func (j *journal) Commit(c core.Changes, keys []engine.EventKey) (err error) {
	if j.broken {
		return errors.New("disk full")
	}
	for _, a := range c.Agents {
		if j.agents[a.ID], err = json.Marshal(a); err != nil {
			return err
		}
	}
	for _, key := range keys {
		j.seen[key] = true
	}
	j.header, err = json.Marshal(c.Header)
	return err
}

func (s *simulation) load() (header core.Header, agents []*core.Agent) {
	err := json.Unmarshal(s.journal.header, &header)
	for _, id := range slices.Sorted(maps.Keys(s.journal.agents)) {
		agents = append(agents, new(core.Agent))
		err = errors.Join(err, json.Unmarshal(s.journal.agents[id], agents[len(agents)-1]))
	}
	s.require(err == nil, "reading the journal: %v", err)
	return header, agents
}

func (s *simulation) boot() {
	header, agents := s.load()
	s.boots++
	s.up, s.engine = true, engine.New(engine.Options{
		Machine: core.New(s.now, "host", s.override, header, agents), Now: func() core.Stamp { return s.now }, Journal: s.journal,
	})
	s.observe(cause{})
}

func (s *simulation) crash() {
	if s.up {
		s.logf("the daemon is killed")
		s.up = false
	}
}

func (s *simulation) breakDisk() {
	if s.up && !s.journal.broken {
		s.logf("the disk is full")
		s.journal.broken, s.committed = true, s.model.clone()
	}
}

// mend gives the disk room and starts the daemon.
func (s *simulation) mend() {
	committed := s.committed
	switch {
	case !s.up && committed != nil:
		s.happened("restart without the last changes")
		s.journal.broken, s.committed, s.model = false, nil, *committed
		for _, t := range s.trees {
			t.filesUnsure = true
		}
		s.boot()
	case !s.up:
		s.happened("restart")
		s.journal.broken = true // so that the old daemon can be asked, and write nothing
		had := s.engine.Snapshot(core.Filter{All: true})
		s.journal.broken = false
		s.boot()
		s.checkRestart(had)
		s.checkBounds()
	case committed != nil && s.percent(25):
		s.crash()
	case committed != nil:
		s.logf("the disk has room")
		s.journal.broken, s.committed = false, nil
		s.observe(cause{})
	}
}

// post takes an event from an agent.
func (s *simulation) post(m *message) {
	a := m.from
	call := m.Kind == meanwhile.KindToolStart || m.Kind == meanwhile.KindToolEnd
	// The core remembers only so many calls that have ended, so no delay is endless.
	a.posted++
	if !call && !a.tree.racy || a.posted%24 == 0 {
		s.releaseAll(a)
	}
	awaited := m.Kind == meanwhile.KindBoundary || m.Kind == meanwhile.KindFinishing || m.Kind == event.KindPoll
	if a.tree.hooked {
		m.Guarded = m.Kind == meanwhile.KindFinishing && a.marked && m.bare
	}
	s.checkGuardOwed(m)
	switch {
	case m.Kind == meanwhile.KindEnd && s.percent(10):
		s.happened("lost ending", a.id)
		for _, other := range a.tree.actors {
			other.unsure = other.unsure || other.under(a)
		}
	case (call || a.tree.racy && !awaited) && s.percent(15):
		s.held = append(s.held, m)
	default:
		if slices.ContainsFunc(s.held, func(h *message) bool { return h.from == a }) {
			s.counts["overtaken event"]++
		}
		s.hook(m, true)
	}
}

// hook sends an event as internal/relay/hook does. If it may linger, other things
// can happen between its giving up on a reply and its spooling the event.
func (s *simulation) hook(m *message, mayLinger bool) {
	loss := s.lossPercent
	if m.Kind == meanwhile.KindBoundary {
		loss *= 3 // where it matters most
	}
	lost := s.percent(loss)
	if s.up && (!lost || s.percent(75)) {
		s.drain()
		directives, err := s.handle(m, false)
		if err == nil && !lost {
			s.answer(m, directives)
			return
		}
		if err == nil {
			s.happened("lost reply")
		}
	}
	if mayLinger && s.percent(50) {
		m.from.inHook, s.stuck = true, append(s.stuck, m)
		return
	}
	s.giveUp(m)
}

func (s *simulation) giveUp(m *message) {
	s.counts["spooled event"]++
	m.spooled, s.spool = true, append(s.spool, m)
	var directives []meanwhile.Directive
	if m.Guarded {
		directives = []meanwhile.Directive{{Kind: meanwhile.DirectiveResume}}
	}
	s.answer(m, directives)
}

func (s *simulation) answer(m *message, directives []meanwhile.Directive) {
	m.brought, s.sent = len(directives) > 0, append(s.sent, m)
	if m.Kind == meanwhile.KindBoundary || m.Kind == meanwhile.KindFinishing {
		m.from.reply = directives
	}
	s.receive(m, directives)
}

func take(s *simulation, messages *[]*message) *message {
	i := s.IntN(len(*messages))
	m := (*messages)[i]
	*messages = slices.Delete(*messages, i, i+1)
	return m
}

func (s *simulation) release() {
	if len(s.held) > 0 {
		s.hook(take(s, &s.held), false)
	}
}

func (s *simulation) releaseAll(a *actor) {
	for _, m := range slices.Clone(s.held) {
		if m.from == a {
			s.held = slices.DeleteFunc(s.held, func(h *message) bool { return h == m })
			s.hook(m, false)
		}
	}
}

func (s *simulation) unstick() {
	if len(s.stuck) > 0 {
		m := take(s, &s.stuck)
		s.giveUp(m)
		m.from.inHook = slices.ContainsFunc(s.stuck, func(other *message) bool { return other.from == m.from })
	}
}

// duplicate sends a recent event again, as a hook that is installed twice does.
func (s *simulation) duplicate() {
	if !s.up || len(s.sent) == 0 {
		return
	}
	s.drain()
	m := pick(s, s.sent[max(0, len(s.sent)-pick(s, 1, 1, 50)):]...)
	if m.Kind == event.KindPoll && !m.brought {
		return // it left no trace, so its twin is a poll like any other
	}
	s.happened("duplicate")
	if m.brought && !m.spooled {
		other := *m
		other.Copy, m = 2, &other
	}
	_, _ = s.handle(m, s.percent(50))
}

// drain comes before each request, as in the daemon.
func (s *simulation) drain() {
	for _, m := range s.spool {
		_, _ = s.handle(m, true)
	}
	if !s.journal.broken {
		s.spool = nil
	}
}

func (s *simulation) handle(m *message, late bool) ([]meanwhile.Directive, error) {
	e := m.Event
	e.Late = late
	replies, err := s.engine.Handle([]event.Event{e})
	var kinds []meanwhile.DirectiveKind
	for _, d := range replies[0].Directives {
		kinds = append(kinds, d.Kind)
	}
	s.logf("%s %s #%s %s%s%s%s late=%v -> %v", e.Agent, e.Kind, e.EventID, e.Call, e.Withhold, e.Outcome, m.report, late, kinds)
	s.require(replies[0].Error == "", "the event is refused: %s", replies[0].Error)
	if err != nil {
		s.counts["failed commit"]++
	}
	s.require(err == nil || s.journal.broken, "%v", err)
	s.observe(cause{message: m, late: late, directives: replies[0].Directives})
	return replies[0].Directives, err
}

// watch is a round of the daemon's watcher.
func (s *simulation) watch() {
	if !s.up {
		return
	}
	s.drain()
	var processes []core.Process
	_ = s.engine.Do(func(m *core.Machine, _ core.Stamp) { processes = m.Processes() })
	for _, t := range s.trees {
		if t.gone && slices.Contains(processes, t.process) {
			s.logf("the watcher misses %v", t.process)
			_ = s.engine.Do(func(m *core.Machine, now core.Stamp) { m.Lose(now, t.process) })
			s.observe(cause{lost: t})
		}
	}
	s.checkNoGhosts()
	s.checkFiles()
	s.checkFilter()
}
