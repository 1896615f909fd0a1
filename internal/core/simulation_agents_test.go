package core_test

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

const shortThreshold = 20 * time.Second

// tree is one harness process.
type tree struct {
	process core.Process
	policy  meanwhile.Policy
	actors  []*actor
	gone    bool
	// hooked is a harness like Claude Code: its hooks keep the guard's marker
	// and name the pid. Otherwise it is like a user of emit.
	hooked bool
	// racy lets any event that needs no reply be overtaken. Otherwise only the
	// calls of one batch race, and viewers must see the truth.
	racy bool
	// filesUnsure is set once the daemon may have lost what it knew of their status files.
	filesUnsure bool
}

func (t *tree) exit() {
	t.gone = true
	for _, a := range t.actors {
		a.halt()
	}
}

// persona is how an agent takes a reminder.
type persona int

const (
	answersByTool persona = iota
	answersInText
	ignores
	givesHeartbeat
	endsOnAnswer
	// erratic sends any event at any time.
	erratic
)

// actor is an agent as it really is. Its script is a coroutine that yields
// each event, or nil while it waits.
type actor struct {
	s          *simulation
	id, name   string
	tree       *tree
	parent     *actor
	background bool
	noResume   bool
	persona    persona

	resume func() (*message, bool)
	halt   func()
	yield  func(*message) bool
	alive  bool
	// state is what a viewer should see, if that is certain.
	state meanwhile.State
	// unsure is set once meanwhile cannot know the agent's state.
	unsure bool
	// misread is set once meanwhile has been told something false of it.
	misread bool
	inHook  bool
	posted  int
	reply   []meanwhile.Directive
	ledger
}

// under reports whether a is root or one of its descendants.
func (a *actor) under(root *actor) bool { return a == root || a.parent != nil && a.parent.under(root) }

// message is an event and what its author knows of its text.
type message struct {
	event.Event
	from        *actor
	report      string // the Current of the check-in in it
	bare, prose bool
	spooled     bool
	brought     bool
}

// act moves one agent on, and keeps two harnesses running.
func (s *simulation) act() {
	if running := s.running(); len(running) < 2 {
		t := &tree{hooked: s.percent(50), racy: s.percent(35)}
		// Numbers are used again, by later processes.
		t.process = core.Process{PID: 100, Start: int64(s.next())}
		if len(running) > 0 && running[0].process.PID == t.process.PID {
			t.process.PID++
		}
		t.policy = meanwhile.Policy{
			CheckinAfterMs: pick(s, shortThreshold, shortThreshold, 3*shortThreshold).Milliseconds(), LongToolMs: shortThreshold.Milliseconds(),
			CheckinsOff: s.percent(10), Scope: pick(s, meanwhile.ScopeSubagents, meanwhile.ScopeAll),
		}
		if s.percent(20) {
			t.policy.Steps = meanwhile.StepsOn
		}
		s.trees = append(s.trees, t)
		main := s.newActor(t, nil)
		main.begin(main.session)
	}
	a := s.someActor()
	for n := pick(s, 1, 1, 2, 6); n > 0 && a != nil && a.alive && !a.inHook; n-- {
		m, alive := a.resume()
		if m != nil {
			s.post(m)
			s.checkTruth()
		} else if !alive && a.parent == nil {
			a.tree.exit()
		}
	}
}

func (s *simulation) running() []*tree {
	return slices.DeleteFunc(slices.Clone(s.trees), func(t *tree) bool { return t.gone })
}

func (s *simulation) someActor() *actor {
	var alive []*actor
	for _, t := range s.running() {
		for _, a := range t.actors {
			if a.alive {
				alive = append(alive, a)
			}
		}
	}
	if len(alive) == 0 {
		return nil
	}
	return pick(s, alive...)
}

func (s *simulation) newActor(t *tree, parent *actor) *actor {
	a := &actor{
		s: s, id: fmt.Sprint("a", s.next()), name: pick(s, "explore", "tests"), tree: t, parent: parent,
		background: parent != nil && s.percent(40), noResume: s.percent(5), ledger: newLedger(),
		persona: pick(s, answersByTool, answersInText, ignores, ignores, givesHeartbeat, endsOnAnswer, endsOnAnswer),
	}
	if t.racy && parent != nil && s.percent(30) {
		a.persona = erratic
	}
	if t.policy.Steps == meanwhile.StepsOn {
		a.name = a.id // so that its file is its own
	}
	s.actors[a.id], t.actors = a, append(t.actors, a)
	return a
}

// interrupt is Esc on a subagent: the harness reports its end, and nothing of
// the blocking children that go down with it.
func (s *simulation) interrupt() {
	a := s.someActor()
	if a == nil || a.parent == nil || a.state == "" || a.state.Ended() {
		return
	}
	s.happened("interrupt", a.id)
	var cut func(a *actor, unsure bool)
	cut = func(a *actor, unsure bool) {
		// What is on its way may arrive after the ending, and begin the agent anew.
		a.unsure = a.unsure || unsure || a.inHook || a.state == "" || a.state.Ended()
		a.halt()
		a.state = meanwhile.StateCancelled
		for _, child := range a.tree.actors {
			if child.parent == a && child.alive && !child.background {
				cut(child, a.unsure)
			}
		}
	}
	cut(a, false)
	s.post(a.message(meanwhile.Event{Kind: meanwhile.KindEnd, Outcome: meanwhile.StateCancelled}))
}

func (s *simulation) kill() {
	if running := s.running(); len(running) > 0 {
		t := pick(s, running...)
		s.happened("lost process", t.process)
		t.exit()
	}
}

type halted struct{}

func (a *actor) begin(script func()) {
	a.alive, a.state = true, ""
	a.resume, a.halt = iter.Pull(func(yield func(*message) bool) {
		defer func() {
			if r := recover(); r != nil && r != (halted{}) {
				panic(r)
			}
		}()
		a.yield = yield
		script()
		a.alive = false
	})
	stop := a.halt
	a.halt = func() { a.alive = false; stop() }
}

func (a *actor) message(e meanwhile.Event) *message {
	m := &message{from: a, Event: event.Event{Event: e}}
	m.Agent, m.EventID, m.At = a.id, fmt.Sprint(a.s.next()), a.s.now.Wall
	m.Name, m.Background, m.Policy, m.CanResume = a.name, a.background, &a.tree.policy, new(!a.noResume)
	if a.parent != nil {
		m.Parent = a.parent.id
	}
	if a.tree.hooked || a.parent == nil && e.Kind == meanwhile.KindStart {
		m.PID, m.PIDStart = a.tree.process.PID, a.tree.process.Start
	}
	m.RequestFollows, m.Project = a.tree.hooked, a.s.project
	return m
}

// post yields m, and returns when the hook that sends it has.
func (a *actor) post(m *message) {
	a.reply = nil
	if !a.yield(m) {
		panic(halted{})
	}
}

func (a *actor) send(e meanwhile.Event) { a.post(a.message(e)) }

func (a *actor) tell(kinds ...meanwhile.Kind) {
	for _, kind := range kinds {
		a.send(meanwhile.Event{Kind: kind})
	}
}

func (a *actor) told(kind meanwhile.DirectiveKind) bool {
	return slices.ContainsFunc(a.reply, func(d meanwhile.Directive) bool { return d.Kind == kind })
}

func (a *actor) pause(turns int) {
	for range turns {
		a.post(nil)
	}
}
