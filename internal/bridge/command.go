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
		return []string{"/meanwhile lists the agents. It also takes: ask ID, steer ID TEXT, stop ID."}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	daemon := wire.Client{Home: b.env.Home, Executable: b.env.Executable}
	agent, err := daemon.CommandIn(ctx, b.session.Root, ref, kind, text)
	if err != nil {
		return []string{"meanwhile: " + redact.Plain(err.Error())}
	}
	return []string{view.View{Now: time.Now()}.Requested(agent, kind)}
}
