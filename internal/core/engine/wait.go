package engine

import (
	"context"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

// maxAwait bounds what a sender may ask for in AwaitMs.
const maxAwait = time.Second

// Wait returns once the revision is other than the given one, or ctx is done.
// A watcher holds no queue, so a slow one costs nobody anything.
func (e *Engine) Wait(ctx context.Context, revision int64) { e.WaitFor(ctx, core.Filter{}, revision) }

// WaitFor is Wait for a change to the agents that f selects.
func (e *Engine) WaitFor(ctx context.Context, f core.Filter, revision int64) {
	// A revision that is yet to come is another journal's.
	e.until(ctx, func(m *core.Machine) bool { return m.RevisionOf(f) > revision || revision > m.Revision() })
}

// await holds a boundary for the events that it has overtaken.
func (e *Engine) await(ctx context.Context, boundary *event.Event) {
	if len(boundary.Awaits) == 0 || boundary.Late {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(boundary.AwaitMs, maxAwait.Milliseconds()))*time.Millisecond)
	defer cancel()
	e.until(ctx, func(m *core.Machine) bool { return !m.Overtakes(boundary) })
}

// until returns once over holds, now or at a commit, or ctx is done.
func (e *Engine) until(ctx context.Context, over func(*core.Machine) bool) {
	changed := make(chan struct{})
	e.mu.Lock()
	if over(e.Machine) {
		e.mu.Unlock()
		return
	}
	e.watchers[changed] = over
	e.mu.Unlock()
	select {
	case <-changed:
	case <-ctx.Done():
		e.mu.Lock()
		delete(e.watchers, changed)
		e.mu.Unlock()
	}
}

func (e *Engine) wakeLocked() {
	for changed, over := range e.watchers {
		if over(e.Machine) {
			close(changed)
			delete(e.watchers, changed)
		}
	}
}
