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

// watcher pushes what waits for no boundary: stops and asides. It fetches each
// with an event, so that it is delivered once, whether here or elsewhere.
type watcher struct {
	b       *bridge
	session harness.Session
	// asides holds the id of each agent's that is out.
	asides map[string]string
}

// reachable reports whether the shim can act on an event's agent at any moment.
func reachable(e event.Event) bool { return e.StopsAtOnce || e.Asides != nil && *e.Asides }

func (w *watcher) run(ctx context.Context) {
	feed := wire.Feed{Source: wire.Client{Home: w.b.env.Home}, Query: wire.Query{Agent: w.session.Root}, Pace: frame}
	if w.b.adapter.OneBridge {
		feed.Query = wire.Query{Tree: w.session.Root}
	}
	for snapshot, err := range feed.Snapshots(ctx) {
		if err != nil {
			continue // a daemon that comes back takes the answers
		}
		w.cancelAsides(snapshot.Agents)
		feed.Heartbeat = 0
		for _, a := range snapshot.Agents {
			if a.StopsAtOnce && stopWaits(a) && !w.pushStop(ctx, a.ID) || a.Checkin.Aside == meanwhile.AsideDue && !w.pushAside(ctx, a.ID) {
				feed.Heartbeat = patience
			}
		}
	}
}

func stopWaits(a meanwhile.Agent) bool {
	return slices.ContainsFunc(a.Commands, func(c meanwhile.Command) bool {
		return c.Kind == meanwhile.CommandStop && c.State == meanwhile.CommandRequested
	})
}

// fetch returns what an event brings. Its pid keeps it from agents of the tree that run elsewhere.
func (w *watcher) fetch(ctx context.Context, e event.Event) harness.Directives {
	env := w.b.env
	env.Now, e.Inferred, e.PID = time.Now(), true, w.session.PID
	prepared, err := relay.Prepare(env, harness.Call{Session: w.session, Events: []event.Event{e}})
	w.b.log(err)
	directives, _ := relay.Directives(w.b.send(ctx, prepared, env.Now.Add(fetchPatience)))
	return directives
}

func (w *watcher) pushStop(ctx context.Context, agent string) bool {
	directives := w.fetch(ctx, event.New(agent, event.KindPoll))
	if len(directives) > 0 {
		w.b.out.send(push{Kind: pushStop, Agent: agent})
	}
	return len(directives) > 0
}
