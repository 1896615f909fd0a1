package bridge

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
)

// fetchPatience is longer than a hook's deadline, since no agent waits for it.
const fetchPatience = 5 * time.Second

// aside travels to the shim with the question as its Text, and comes back with the reply.
type aside struct {
	ID    string `json:"id"`
	Agent string `json:"agent,omitempty"`
	// Question says that the reply is for a person, and no check-in.
	Question bool `json:"question,omitempty"`
	harness.AsideReply
}

func (w *watcher) pushAside(ctx context.Context, agent string) bool {
	start := event.New(agent, event.KindAsideStart)
	start.Call = rand.Text()
	directives, _ := relay.Directives(w.fetch(ctx, start))
	for _, d := range directives {
		w.asides[agent] = start.Call
		w.b.out.send(push{Kind: pushAside, Aside: &aside{start.Call, agent, d.Kind == event.DirectiveQuestion, harness.AsideReply{Text: d.Text}}})
	}
	return len(directives) > 0
}

// cancelAsides tells the shim of those that the core no longer waits for. It may have finished them.
func (w *watcher) cancelAsides(agents []meanwhile.Agent) {
	for agent, id := range w.asides {
		if !slices.ContainsFunc(agents, func(a meanwhile.Agent) bool { return a.ID == agent && a.Checkin.Aside == meanwhile.AsideOut }) {
			delete(w.asides, agent)
			w.b.out.send(push{Kind: pushCancel, Aside: &aside{ID: id}})
		}
	}
}

// answered returns the call that takes an aside's reply to the core.
func (b *bridge) answered(env harness.Env, a aside) harness.Call {
	call := harness.Call{Session: b.session}
	harness.NewBuilder(env, &call, a.Agent, func() string { return b.taskOf(a.Agent) }).Answered(a.ID, a.Question, a.AsideReply)
	return call
}
