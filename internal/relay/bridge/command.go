package bridge

import (
	"context"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// listedEnded is how many ended agents a list holds.
	listedEnded = 10
	// patience is how long the user is kept waiting for the daemon.
	patience = time.Second
)

// command carries out what the user typed after the shim's slash command, and
// returns the answer. Names are looked up in this session alone.
func (b *bridge) command(ctx context.Context, typed string) []string {
	verb, rest, _ := strings.Cut(strings.TrimSpace(typed), " ")
	ref, text, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kind := meanwhile.CommandKind(verb)
	switch {
	case verb == "":
		return b.list(ctx)
	case ref == "" || kind != meanwhile.CommandAsk && kind != meanwhile.CommandSteer && kind != meanwhile.CommandStop:
		return []string{"/meanwhile lists the agents. It also takes: ask ID [QUESTION], steer ID TEXT, stop ID."}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	agent, err := b.daemon().CommandIn(ctx, b.session.Root, ref, kind, text)
	if err != nil {
		return []string{"meanwhile: " + redact.Plain(err.Error())}
	}
	if kind == meanwhile.CommandAsk && strings.TrimSpace(text) != "" {
		b.run(func(ctx context.Context) { b.pushAnswer(ctx, agent) })
	}
	return []string{view.View{Now: time.Now()}.Requested(agent, kind)}
}

func (b *bridge) pushAnswer(ctx context.Context, asked meanwhile.Agent) {
	question, err := wire.AwaitAnswer(ctx, wire.Client{Home: b.env.Home}, asked)
	line := view.View{}.Answer(asked, question)
	if err != nil {
		line = "meanwhile: " + redact.Plain(err.Error())
	}
	if ctx.Err() == nil {
		b.out.send(push{Kind: pushAnswer, Lines: []string{line}})
	}
}

// list describes the session's live agents and those that started last.
func (b *bridge) list(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	snapshot, err := b.daemon().Snapshot(ctx, wire.Query{All: true, Tree: b.session.Root})
	if err != nil {
		return []string{"meanwhile: " + err.Error() + "; try `meanwhile doctor`"}
	}
	var agents []meanwhile.Agent
	for i, a := range snapshot.Agents {
		if !a.State.Ended() || a.ID == b.session.Root || i >= len(snapshot.Agents)-listedEnded {
			agents = append(agents, a)
		}
	}
	v := view.View{Language: b.language(), Now: time.Now()}
	if b.screen != nil {
		v.Width = b.screen.layout.Load().columns
	}
	return v.Tree(agents)
}
