package core_test

import (
	"fmt"
	"slices"

	"github.com/meanwhile/meanwhile"
)

// checkin returns a new check-in as an event of the given kind.
func (a *actor) checkin(kind meanwhile.Kind) *message {
	m := a.message(meanwhile.Event{Kind: kind})
	m.report, m.bare = fmt.Sprintf("Rewriting lexer rule %d", a.s.next()), true
	if kind == meanwhile.KindReport {
		m.Current, m.Next = m.report, "Run the parser tests"
	} else {
		m.Text = "Current: " + m.report + "\nNext: Run the parser tests"
	}
	return m
}

func (a *actor) heartbeat(kind meanwhile.Kind) *message {
	m := a.message(meanwhile.Event{Kind: kind, Text: "Still working on it."})
	m.bare = true
	return m
}

func (a *actor) prose(kind meanwhile.Kind) *message {
	m := a.message(meanwhile.Event{Kind: kind, Text: realResult()})
	m.prose = true
	return m
}

// session is a main agent's script.
func (a *actor) session() {
	for range 1 + a.s.IntN(3) {
		a.state = meanwhile.StateRunning
		a.tell(meanwhile.KindStart)
		a.work(meanwhile.KindIdle)
		a.state = meanwhile.StateIdle
		a.tell(meanwhile.KindIdle)
		a.pause(a.s.IntN(15))
	}
	for _, other := range a.tree.actors {
		other.unsure = true
	}
	m := a.message(meanwhile.Event{Kind: meanwhile.KindEnd})
	m.Exit = true
	a.post(m)
}

// task is a subagent's script.
func (a *actor) task() {
	if a.persona == erratic {
		a.flail()
		return
	}
	a.state = meanwhile.StateRunning
	a.tell(meanwhile.KindStart)
	outcome := a.work(meanwhile.KindEnd)
	a.state = outcome
	if outcome == meanwhile.StateCancelled {
		outcome = meanwhile.StateDone // as harnesses report a stopped child
	}
	a.send(meanwhile.Event{Kind: meanwhile.KindEnd, Outcome: outcome})
}

// work calls the model and its tools until the turn is over.
func (a *actor) work(then meanwhile.Kind) meanwhile.State {
	s, reminded := a.s, false
	for rounds := pick(s, 0, 2, 4, 12, 30); ; rounds-- {
		a.askModel()
		var last *message
		switch {
		case rounds <= 0 && s.percent(15):
			return meanwhile.StateFailed
		case reminded && a.persona == endsOnAnswer:
			last = pick(s, a.checkin, a.heartbeat)(meanwhile.KindFinishing)
		case rounds <= 0:
			last = a.prose(meanwhile.KindFinishing)
		case reminded && a.persona == answersByTool, s.percent(1):
			a.post(a.checkin(meanwhile.KindReport))
		case reminded && a.persona == answersInText:
			a.post(a.checkin(meanwhile.KindText))
		case reminded && a.persona == givesHeartbeat:
			a.post(a.heartbeat(meanwhile.KindText))
		case s.percent(5):
			a.post(a.prose(meanwhile.KindText))
		}
		if last != nil {
			if a.tree.hooked {
				last.Then, a.state = then, ""
			}
			a.post(last)
			if !a.told(meanwhile.DirectiveResume) {
				return meanwhile.StateDone
			}
			// Some give the same answer again, and must then be let go.
			a.state, reminded = meanwhile.StateRunning, s.percent(25)
			continue
		}
		a.callTools()
		a.send(meanwhile.Event{Kind: meanwhile.KindBoundary, Withhold: pick(s, append(make([]string, 12), "compaction-near", "harness-reminded")...)})
		if a.told(meanwhile.DirectiveStop) {
			return meanwhile.StateCancelled
		}
		reminded = a.told(meanwhile.DirectiveRemind)
	}
}

func (a *actor) askModel() {
	s := a.s
	if s.percent(4) {
		a.tell(meanwhile.KindCompactStart, meanwhile.KindCompactEnd)
	}
	if a.tree.hooked {
		a.pause(s.IntN(2))
	} else {
		a.tell(meanwhile.KindModelRequest)
	}
	if s.percent(5) {
		a.send(meanwhile.Event{Kind: meanwhile.KindRetry, Attempt: 2, RetryDelayMs: 4000})
	}
	if s.percent(15) {
		a.tell(meanwhile.KindThinking)
	}
}

// callTools runs one batch of parallel calls.
func (a *actor) callTools() {
	s := a.s
	var calls []string
	var blocking []*actor
	for range pick(s, 1, 1, 1, 2, 4) {
		call := fmt.Sprint("call", s.next())
		calls = append(calls, call)
		m := a.message(meanwhile.Event{Kind: meanwhile.KindToolStart, Call: call, Tool: pick(s, "Bash", "Grep"), Digest: pick(s, "same", call)})
		m.Waits = s.percent(5)
		a.post(m)
		if child := a.delegate(); child != nil && !child.background {
			blocking = append(blocking, child)
		}
	}
	if s.percent(8) {
		a.state = meanwhile.StateNeedsInput
		a.send(meanwhile.Event{Kind: meanwhile.KindInputNeeded, Call: calls[0], Reason: "permission"})
		a.pause(s.IntN(6))
		a.state = meanwhile.StateRunning
		a.tell(meanwhile.KindInputGiven)
	}
	for slices.ContainsFunc(blocking, func(child *actor) bool { return child.alive }) {
		a.pause(1)
	}
	for _, i := range s.Perm(len(calls)) {
		if !s.percent(4) { // a call that is denied has no end
			a.send(meanwhile.Event{Kind: meanwhile.KindToolEnd, Call: calls[i], Digest: "same", Failed: s.percent(15)})
		}
	}
}

// delegate may start a child, or set one that has finished to work again.
func (a *actor) delegate() *actor {
	s, chance := a.s, 25
	if a.parent != nil {
		chance = 3
	}
	if !s.percent(chance) || len(slices.DeleteFunc(slices.Clone(a.tree.actors), func(a *actor) bool { return !a.alive })) > 4 {
		return nil
	}
	child := pick(s, a.tree.actors...)
	if child.parent != a || child.alive || child.inHook {
		child = s.newActor(a.tree, a)
	}
	child.begin(child.task)
	return child
}

func (a *actor) flail() {
	s := a.s
	a.state = meanwhile.StateRunning
	for range 60 {
		switch kind := pick[meanwhile.Kind](s,
			"boundary", "boundary", "boundary", "boundary", "finishing", "tool-start", "tool-end", "report", "start", "text", "thinking", "model-request",
			"retry", "recover", "compact-start", "compact-end", "input-given", "input-needed", "usage", "idle", "end", "poll",
		); kind {
		case meanwhile.KindReport:
			a.post(a.checkin(kind))
		case meanwhile.KindText, meanwhile.KindFinishing:
			a.post(pick(s, a.checkin, a.heartbeat, a.prose)(kind))
		default:
			a.send(meanwhile.Event{Kind: kind, Call: fmt.Sprint(s.IntN(8)), Tool: "Bash"})
		}
	}
}
