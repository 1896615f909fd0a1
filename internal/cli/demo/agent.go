package demo

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/wire"
)

type stage struct {
	ctx        context.Context
	fail       func(error)
	daemon     wire.Client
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
	e.Kind, e.Harness, e.Project = meanwhile.KindStart, "scripted", s.project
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
	a.send(meanwhile.Event{Kind: meanwhile.KindUsage, InputTokens: 31_000, CachedTokens: 29_800, OutputTokens: 140, CostUSD: 0.02})
}

// narrate is prose beside a call, which is no check-in.
func (a *agent) narrate(text string) { a.send(meanwhile.Event{Kind: meanwhile.KindText, Text: text}) }

// use makes a call that takes d, with the results in end.
func (a *agent) use(tool, about string, d time.Duration, end meanwhile.Event) {
	a.call(tool, about, nil, func() meanwhile.Event {
		a.pause(d)
		return end
	})
}

// run makes a shell call with a real process, for d or until the user stops it.
func (a *agent) run(about string, h *host, d time.Duration) {
	tie := &event.Tie{Shape: event.Shape{Variable: callVariable}, Marks: event.NewMarks(a.daemon.Home.Digester(), callMark, "", nil)}
	a.call("Bash", about, tie, func() meanwhile.Event {
		ctx, cancel := context.WithTimeout(a.ctx, d)
		defer cancel()
		return meanwhile.Event{Failed: !h.runWorker(ctx.Done())}
	})
}

// call makes a call and reaches the boundary after it. Calls about the same have the same result.
func (a *agent) call(tool, about string, tie *event.Tie, work func() meanwhile.Event) {
	if a.stopped || a.ctx.Err() != nil {
		return
	}
	a.calls++
	id := strconv.Itoa(a.calls)
	// A tie is no part of the public event, so this one goes as an adapter's does.
	start := meanwhile.Event{Agent: a.id, Kind: meanwhile.KindToolStart, Call: id, Tool: tool, About: about, Digest: digest(about)}
	if _, err := relay.Send(a.ctx, a.daemon, []event.Event{{Event: start, Tie: tie}}); err != nil {
		a.fail(err)
	}
	end := work()
	end.Kind, end.Call, end.Tool, end.Digest = meanwhile.KindToolEnd, id, tool, digest(about)
	a.send(end)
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

func digest(text string) string { return fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(text))) }
