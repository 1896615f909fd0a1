package demo

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/relay"
)

type stage struct {
	ctx        context.Context
	fail       func(error)
	emitter    *relay.Emitter
	executable string
	project    string
}

// agent behaves as a harness would for one agent.
type agent struct {
	*stage
	id    string
	calls int
	// report is its answer to the first reminder and later to the others. Without
	// one it gives no answer.
	report, later *meanwhile.Report
	// stopped makes the rest of its script do nothing.
	stopped bool
}

func (s *stage) start(e meanwhile.Event) *agent {
	a := &agent{stage: s, id: e.Agent}
	e.Kind, e.Harness, e.Model, e.Project = meanwhile.KindStart, "scripted", "scripted", s.project
	if e.Policy == nil {
		e.Policy = &meanwhile.Policy{LongToolMs: 1000}
	}
	a.send(e)
	return a
}

func (a *agent) send(e meanwhile.Event) []meanwhile.Directive {
	if a.stopped || a.ctx.Err() != nil {
		return nil
	}
	e.Agent = a.id
	reply := a.emitter.Emit(a.ctx, e)
	if reply.Error != "" {
		a.fail(errors.New(reply.Error))
	}
	return reply.Directives
}

func (a *agent) pause(d time.Duration) {
	if a.stopped {
		return
	}
	select {
	case <-time.After(d):
	case <-a.ctx.Done():
	}
}

func (a *agent) think(d time.Duration) {
	a.send(meanwhile.Event{Kind: meanwhile.KindModelRequest})
	a.pause(d / 2)
	a.send(meanwhile.Event{Kind: meanwhile.KindThinking})
	a.pause(d / 2)
	a.send(meanwhile.Event{Kind: meanwhile.KindUsage, InputTokens: 3100, OutputTokens: 140})
}

// browse makes n calls, all different, taking turns among the tools.
func (a *agent) browse(n int, tools ...string) {
	for i := range n {
		a.think(800 * time.Millisecond)
		a.call(tools[i%len(tools)], strconv.Itoa(i), func() { a.pause(800 * time.Millisecond) })
	}
}

// call makes a call and reaches the boundary after it.
func (a *agent) call(tool, digest string, work func()) {
	a.calls++
	e := meanwhile.Event{Kind: meanwhile.KindToolStart, Call: strconv.Itoa(a.calls), Tool: tool, Digest: digest}
	a.send(e)
	work()
	e.Kind = meanwhile.KindToolEnd
	a.send(e)
	for _, directive := range a.send(meanwhile.Event{Kind: meanwhile.KindBoundary}) {
		switch directive.Kind {
		case meanwhile.DirectiveRemind:
			a.say(a.report)
			a.report = a.later
		case meanwhile.DirectiveSteer:
			a.say(&meanwhile.Report{
				Current: "Reading the message that you sent from the dashboard.",
				Next:    "Carry on as before: a script cannot change course.",
			})
		case meanwhile.DirectiveStop:
			a.send(meanwhile.Event{Kind: meanwhile.KindEnd, Outcome: meanwhile.StateCancelled})
			a.stopped = true
		}
	}
}

func (a *agent) say(r *meanwhile.Report) {
	if r != nil {
		a.think(500 * time.Millisecond)
		a.send(meanwhile.Event{Kind: meanwhile.KindReport, Current: r.Current, Why: r.Why, Found: r.Found, Next: r.Next})
	}
}
