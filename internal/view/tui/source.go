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
	// Snapshot waits, if q.After is set, until the revision is another one.
	Snapshot(ctx context.Context, q wire.Query) (meanwhile.Snapshot, error)
	// ThreadAfter returns an agent with the entries of its history after seq.
	ThreadAfter(ctx context.Context, id string, seq int64) (history.Thread, error)
	// Command returns the agent that it was requested for, or why it is refused.
	Command(ctx context.Context, id string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error)
}

// Options say what to watch and how.
type Options struct {
	Source Source
	// View gives the language and colour, and for Plain the width.
	View view.View
	// Title follows the program's name at the top of the dashboard.
	Title string
	// Brief makes Plain leave out the routine phases of subagents.
	Brief bool
	// Until, if set, ends the watch after a snapshot for which it is true.
	Until func(meanwhile.Snapshot) bool
}

const (
	// pace is the least time between snapshots, so that a viewer of busy
	// agents takes little of the daemon.
	pace = 50 * time.Millisecond
	// heartbeat ends a quiet wait. The snapshot that follows proves that the
	// source still answers, and brings token counts, which raise no revision.
	heartbeat = 3 * time.Second
	// answerTimeout bounds each request that waits for no change.
	answerTimeout = 3 * time.Second
	retryDelay    = 500 * time.Millisecond
)

// update is a snapshot, or the reason why there is none.
type update struct {
	snapshot meanwhile.Snapshot
	err      error
}

// follow calls deliver with each update until it returns false or ctx is done.
// Nothing is queued: while deliver blocks, the source is asked for nothing.
func follow(ctx context.Context, source Source, deliver func(update) bool) {
	var after *int64
	for {
		timeout := answerTimeout
		if after != nil {
			timeout = heartbeat
		}
		request, cancel := context.WithTimeout(ctx, timeout)
		snapshot, err := source.Snapshot(request, wire.Query{All: true, After: after})
		cancel()
		if ctx.Err() != nil {
			return
		}
		if err != nil && after != nil {
			after = nil // a wait that failed proves nothing: ask outright
			continue
		}
		delay := retryDelay
		if err == nil {
			after, delay = &snapshot.Revision, pace
		}
		next := time.After(delay)
		if !deliver(update{snapshot, err}) {
			return
		}
		select {
		case <-next:
		case <-ctx.Done():
			return
		}
	}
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
