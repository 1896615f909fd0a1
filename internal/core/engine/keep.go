package engine

import (
	"context"
	"sync"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/steps/keeper"
)

// maxKeepers bounds the projects that are written at once, and with them the
// files held open and in memory. One more waits until any of them is done.
const maxKeepers = 8

// keeping gives each project one keeper at a time. Status files are written
// outside the Engine's lock, so a slow one holds up only its own project.
type keeping struct {
	mu    sync.Mutex
	roots map[string]bool // of the projects that have a keeper
	left  chan struct{}   // closed when one of them leaves
}

// enter waits for the project's turn, and reports whether it came before ctx was done.
func (k *keeping) enter(ctx context.Context, root string) bool {
	for {
		k.mu.Lock()
		if k.roots == nil {
			k.roots, k.left = map[string]bool{}, make(chan struct{})
		}
		if !k.roots[root] && len(k.roots) < maxKeepers {
			k.roots[root] = true
			k.mu.Unlock()
			return true
		}
		left := k.left
		k.mu.Unlock()
		select {
		case <-left:
		case <-ctx.Done():
			return false
		}
	}
}

func (k *keeping) leave(root string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.roots, root)
	close(k.left)
	k.left = make(chan struct{})
}

// Keep returns once all that is due to status files has been written, one
// project after another. Handle writes what its own events call for.
func (e *Engine) Keep() { e.keep(context.Background(), e.folders()...) }

// KeepWhen writes all that is due each time that due delivers, with at most
// one goroutine for each folder. It returns when ctx is done and they have ended.
func (e *Engine) KeepWhen(ctx context.Context, due <-chan struct{}) {
	var (
		wg    sync.WaitGroup
		begun sync.Map
	)
	defer wg.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
		for _, folder := range e.folders() {
			if _, running := begun.LoadOrStore(folder, true); !running {
				wg.Go(func() {
					defer begun.Delete(folder)
					e.keep(ctx, folder)
				})
			}
		}
	}
}

func (e *Engine) folders() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.Machine.Folders(core.Ever)
}

// keep writes what is due in the folders. Once ctx is done, it leaves those
// that it would have to wait for to a later call.
func (e *Engine) keep(ctx context.Context, folders ...string) {
	for _, folder := range folders {
		if root := keeper.Root(folder); e.keeping.enter(ctx, root) {
			e.keepProject(root, folder)
		}
	}
}

func (e *Engine) keepProject(root, folder string) {
	defer e.keeping.leave(root)
	for {
		e.mu.Lock()
		work, ok := e.Machine.NextWork(root, folder)
		e.mu.Unlock()
		if !ok {
			return
		}
		file, note, err := keeper.Do(work)
		if err != nil && e.Logf != nil {
			e.Logf("status file of %s: %v", work.Name, err)
		}
		// A failed commit is tried again with the next.
		_ = e.Do(func(m *core.Machine, _ core.Stamp) { m.Worked(work, file, note) })
	}
}
