package engine

import (
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/steps/keeper"
)

// Keep writes what is due to status files. Handle does so by itself; call it
// after a Do that may have ended an agent. Files are written outside the
// Engine's lock, so a slow disk holds up only the agents that have one.
func (e *Engine) Keep() {
	e.keeping.Lock()
	defer e.keeping.Unlock()
	for {
		e.mu.Lock()
		work, ok := e.Machine.NextWork()
		e.mu.Unlock()
		if !ok {
			return
		}
		file, note, err := keeper.Do(work)
		if err != nil && e.Logf != nil {
			e.Logf("status file of %s: %v", work.Name, err)
		}
		// A failed commit is tried again with the next.
		_ = e.Do(func(m *core.Machine, _ core.Stamp) { m.Worked(file, note) })
	}
}
