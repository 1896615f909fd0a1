package bridge

import (
	"context"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/hook"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// watchForStops starts to push stops, once the events show that the shim can
// abort the session's agent at any moment.
func (b *bridge) watchForStops(ctx context.Context, events []event.Event) {
	if b.watching || !slices.ContainsFunc(events, func(e event.Event) bool { return e.StopsAtOnce }) {
		return
	}
	b.watching = true
	session := b.session
	b.drawing.Go(func() {
		daemon, query := wire.Client{Home: b.env.Home}, wire.Query{Agent: session.Root}
		for ctx.Err() == nil {
			snapshot, err := daemon.Snapshot(ctx, query)
			query.After = &snapshot.Revision
			if err != nil || slices.ContainsFunc(snapshot.Agents, stopWaits(session.Root)) && !b.drawStop(ctx, session) {
				query.After = nil
				pause(ctx, patience)
			}
			pause(ctx, frame)
		}
	})
}

func stopWaits(id string) func(meanwhile.Agent) bool {
	return func(a meanwhile.Agent) bool {
		return a.ID == id && slices.ContainsFunc(a.Commands, func(c meanwhile.Command) bool {
			return c.Kind == meanwhile.CommandStop && c.State == meanwhile.CommandRequested
		})
	}
}

// drawStop draws the stop with an event, so that it is delivered once, whether
// here or at a boundary. It reports whether it was here.
func (b *bridge) drawStop(ctx context.Context, session harness.Session) bool {
	env := b.env
	env.Now = time.Now()
	poll, err := hook.Prepare(env, harness.Call{Session: session, Events: []event.Event{event.New(session.Root, event.KindPoll)}})
	b.log(err)
	for _, reply := range b.relay(ctx, poll, env.Now.Add(hook.Deadline)) {
		if slices.ContainsFunc(reply.Directives, func(d meanwhile.Directive) bool { return d.Kind == meanwhile.DirectiveStop }) {
			b.out.send(push{Kind: pushStop})
			return true
		}
	}
	return false
}
