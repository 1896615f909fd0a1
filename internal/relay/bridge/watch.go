package bridge

import (
	"context"
	"slices"
	"sync"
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

	mu    sync.Mutex
	stops map[string]pushedStop
}

// pushedStop is an agent's latest. Each is pushed once: one that fails is left to a boundary.
type pushedStop struct {
	requestedAt time.Time
	sent        []relay.Sent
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
			if !w.pushStop(ctx, a) || a.Checkin.Aside == meanwhile.AsideDue && !w.pushAside(ctx, a.ID) {
				feed.Heartbeat = patience
			}
		}
	}
}

// fetch returns what an event brings. Its pid keeps it from agents of the tree that run elsewhere.
func (w *watcher) fetch(ctx context.Context, e event.Event) []relay.Sent {
	env := w.b.env
	env.Now, e.Inferred, e.PID = time.Now(), true, w.session.PID
	prepared, err := relay.Prepare(env, harness.Call{Session: w.session, Events: []event.Event{e}})
	w.b.log(err)
	return w.b.send(ctx, prepared, env.Now.Add(fetchPatience))
}

// pushStop reports false if a stop waits and could not be fetched.
func (w *watcher) pushStop(ctx context.Context, a meanwhile.Agent) bool {
	i := slices.IndexFunc(a.Commands, func(c meanwhile.Command) bool {
		return c.Kind == meanwhile.CommandStop && c.State == meanwhile.CommandRequested
	})
	if i < 0 || !a.StopsAtOnce || w.pushed(a.ID).requestedAt.Equal(a.Commands[i].RequestedAt) {
		return true
	}
	sent := w.fetch(ctx, event.New(a.ID, event.KindPoll))
	if directives, _ := relay.Directives(sent); len(directives) == 0 {
		return false
	}
	w.mu.Lock()
	w.stops[a.ID] = pushedStop{a.Commands[i].RequestedAt, sent}
	w.mu.Unlock()
	w.b.out.send(push{Kind: pushStop, Agent: a.ID})
	return true
}

func (w *watcher) pushed(agent string) pushedStop {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stops[agent]
}

func (w *watcher) takeBackStop(agent string) {
	sent := w.pushed(agent).sent
	directives, _ := relay.Directives(sent)
	w.b.log(relay.TakeBack(w.b.daemon(), sent, directives))
}
