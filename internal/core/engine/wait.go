package engine

import (
	"context"

	"github.com/meanwhile/meanwhile/internal/core"
)

// watch is what one caller of Wait waits for.
type watch struct {
	filter core.Filter
	after  int64
}

// over is also true of a revision that is yet to come, which is another journal's.
func (w watch) over(m *core.Machine) bool {
	return m.RevisionOf(w.filter) > w.after || w.after > m.Revision()
}

// Wait returns once the revision is other than the given one, or ctx is done.
// A watcher holds no queue, so a slow one costs nobody anything.
func (e *Engine) Wait(ctx context.Context, revision int64) { e.WaitFor(ctx, core.Filter{}, revision) }

// WaitFor is Wait for a change to the agents that f selects.
func (e *Engine) WaitFor(ctx context.Context, f core.Filter, revision int64) {
	w, changed := watch{f, revision}, make(chan struct{})
	e.mu.Lock()
	if w.over(e.Machine) {
		e.mu.Unlock()
		return
	}
	e.watchers[changed] = w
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
	for changed, w := range e.watchers {
		if w.over(e.Machine) {
			close(changed)
			delete(e.watchers, changed)
		}
	}
}
