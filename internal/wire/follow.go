package wire

import (
	"context"
	"iter"
	"time"

	"github.com/meanwhile/meanwhile"
)

const (
	// answerTimeout bounds a request that waits for no change.
	answerTimeout = 3 * time.Second
	retryDelay    = 500 * time.Millisecond
)

// Source gives snapshots as a Client does.
type Source interface {
	// Snapshot waits, if q.After is set, until its agents have changed. It
	// returns once ctx is done.
	Snapshot(ctx context.Context, q Query) (meanwhile.Snapshot, error)
}

// Feed follows a source. The loop that reads it may change its Pace and
// Heartbeat. With Query.All, it must not write to the agents.
type Feed struct {
	Source Source
	Query  Query
	// Pace is the least time between snapshots, so that a viewer of busy agents takes little of the daemon.
	Pace time.Duration
	// Heartbeat, if set, ends a quiet wait. The snapshot that follows proves that
	// the source still answers, and brings token counts, which raise no revision.
	Heartbeat time.Duration
}

// Snapshots yields the current snapshot and one after each change, or why
// there is none, until ctx is done. Nothing is queued: while the loop's body
// runs, the source is asked for nothing.
func (f *Feed) Snapshots(ctx context.Context) iter.Seq2[meanwhile.Snapshot, error] {
	return func(yield func(meanwhile.Snapshot, error) bool) {
		var after *int64
		if f.Query.All {
			f.Query.Last = &TaggedSnapshot{}
		}
		for {
			snapshot, err := f.ask(ctx, after)
			pace := f.Pace
			if err == nil && after != nil && snapshot.Revision == *after {
				pace = max(pace, retryDelay) // the source had no room for a wait
			}
			if err != nil && after != nil && ctx.Err() == nil {
				snapshot, err = f.ask(ctx, nil) // a wait that failed proves nothing
			}
			next := time.After(pace)
			after = &snapshot.Revision
			if err != nil {
				next, after = time.After(retryDelay), nil
			}
			if ctx.Err() != nil || !yield(snapshot, err) {
				return
			}
			select {
			case <-next:
			case <-ctx.Done():
				return
			}
		}
	}
}

func (f *Feed) ask(ctx context.Context, after *int64) (meanwhile.Snapshot, error) {
	query, timeout := f.Query, answerTimeout
	if after != nil {
		query.After, timeout = after, f.Heartbeat
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return f.Source.Snapshot(ctx, query)
}
