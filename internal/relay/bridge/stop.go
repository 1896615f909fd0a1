package bridge

import (
	"context"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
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
		feed := wire.Feed{Source: wire.Client{Home: b.env.Home}, Query: wire.Query{Agent: session.Root}, Pace: frame}
		for snapshot, err := range feed.Snapshots(ctx) {
			feed.Heartbeat = 0
			if err == nil && slices.ContainsFunc(snapshot.Agents, stopWaits) && !b.pushStop(ctx, session) {
				feed.Heartbeat = patience
			}
		}
	})
}

func stopWaits(a meanwhile.Agent) bool {
	return slices.ContainsFunc(a.Commands, func(c meanwhile.Command) bool {
		return c.Kind == meanwhile.CommandStop && c.State == meanwhile.CommandRequested
	})
}

// pushStop fetches the stop with an event, so that it is delivered once, whether
// here or at a boundary. It reports whether it was here.
func (b *bridge) pushStop(ctx context.Context, session harness.Session) bool {
	env := b.env
	env.Now = time.Now()
	poll, err := relay.Prepare(env, harness.Call{Session: session, Events: []event.Event{event.New(session.Root, event.KindPoll)}})
	b.log(err)
	directives, _ := relay.Directives(b.send(ctx, poll, env.Now.Add(relay.Deadline())))
	if directives.Take(meanwhile.DirectiveStop) == "" {
		return false
	}
	b.out.send(push{Kind: pushStop})
	return true
}
