// Package tui is `meanwhile watch`: a dashboard for a terminal, and a stream
// of plain lines for anything else.
//
// Every string from a Source is untrusted, and reaches the screen only through
// package view, which strips it of escapes.
package tui

import (
	"context"
	"errors"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Source is where agents come from: a wire.Client, or anything that behaves as
// one. Its agents' ids must be unique, also across hosts, and each method must
// return once its context is done.
type Source interface {
	wire.Source
	// ThreadPart returns an agent with a part of its history.
	ThreadPart(ctx context.Context, id string, r history.Range) (history.Thread, error)
	// Command returns the agent that it was requested for, or why it is refused.
	Command(ctx context.Context, id string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error)
}

// Options say what to watch and how.
type Options struct {
	Source Source
	// View gives the language and colour, and for Plain the width.
	View view.View
	// Jump, if set, goes to the terminal of an agent's session, and returns that session and any hint.
	Jump func(ctx context.Context, ref string) (meanwhile.Agent, string, error)
	// Title follows the program's name at the top of the dashboard.
	Title string
	// Brief makes Plain leave out the routine phases of subagents.
	Brief bool
	// Until, if set, ends the watch after a snapshot for which it is true.
	Until func(meanwhile.Snapshot) bool
}

const (
	pace      = 50 * time.Millisecond
	heartbeat = 3 * time.Second
	// answerTimeout bounds a request for a thread, and a command.
	answerTimeout = 3 * time.Second
	// stopTimeout allows for processes that are slow to end.
	stopTimeout = 10 * time.Second
)

func (o Options) feed() *wire.Feed {
	return &wire.Feed{Source: o.Source, Query: wire.Query{All: true}, Pace: pace, Heartbeat: heartbeat}
}

// update is a snapshot, or the reason why there is none.
type update struct {
	snapshot meanwhile.Snapshot
	err      error
}

// outage says why a source gives no snapshot.
func outage(err error) string {
	if errors.Is(err, wire.ErrNotRunning) {
		return "the daemon is not running"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "the daemon does not answer"
	}
	return err.Error()
}
