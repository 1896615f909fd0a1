package daemon

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

const (
	roundInterval = time.Second
	// restInterval applies while no agent is at work; any change ends it early.
	restInterval = 5 * time.Second
	sweepRounds  = 30
)

// watcher does what no event prompts.
type watcher struct {
	*daemon
	finder finder
	calls  map[callKey]*followed
	rounds int
	// keepDue holds a token once status files may be due a write.
	keepDue chan struct{}
}

func newWatcher(d *daemon) *watcher {
	return &watcher{daemon: d, finder: finder{home: d.Home, samplers: map[core.Process]*lookout.Sampler{}}, keepDue: make(chan struct{}, 1)}
}

// run returns when ctx is done or the daemon should exit.
func (w *watcher) run(ctx context.Context, listener *socket) {
	busyAt, requests := time.Now(), w.requests.Load()
	var freedAt int64
	for last := (roundResult{live: 1}); ; last = w.round() {
		if n := w.requests.Load(); last.live > 0 || n != requests || w.serving.Load() > 0 {
			busyAt, requests = time.Now(), n
		}
		if time.Since(busyAt) >= w.IdleExit {
			return
		}
		next := time.After(roundInterval)
		if last.resting {
			rest, cancel := context.WithTimeout(ctx, restInterval)
			w.engine.Wait(rest, last.revision)
			if errors.Is(rest.Err(), context.DeadlineExceeded) && freedAt != last.revision {
				freedAt = last.revision
				proc.Rest()
			}
			cancel()
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		}
		// Its lock would keep the next daemon from starting.
		if !listener.reachable() {
			// Not if the whole folder has been deleted, which a log would bring back.
			if _, err := os.Stat(w.Home.State); err == nil && ctx.Err() == nil {
				w.Home.Logf("daemon: %v", home.SocketDeleted.Mark(errors.New("its socket was deleted, so it has exited")))
			}
			return
		}
	}
}

// roundResult is how the agents stood as a round began.
type roundResult struct {
	live     int
	revision int64
	resting  bool
}

func (w *watcher) round() (r roundResult) {
	var processes []core.Process
	var calls []core.OpenCall
	w.drainSpool()
	w.do(func(m *core.Machine, _ core.Stamp) {
		r, processes, calls = roundResult{m.Live(), m.Revision(), m.Resting(restInterval)}, m.Processes(), m.OpenCalls()
	})
	var left []core.Process
	w.finder.keep(processes, w.rounds%sweepRounds == 0)
	for _, p := range processes {
		if w.finder.fate(p) != proc.Gone {
			left = append(left, p)
			continue
		}
		w.drainSpool() // it may have spooled its ending just now
		w.do(func(m *core.Machine, now core.Stamp) { m.Lose(now, p) })
	}
	select {
	case w.keepDue <- struct{}{}:
	default:
	}
	w.sample(calls)
	if len(left) < len(processes) || w.rounds%sweepRounds == 0 {
		sweep(w.Home, left)
	}
	w.rounds++
	return r
}

func (w *watcher) do(f func(*core.Machine, core.Stamp)) {
	if err := w.engine.Do(f); err != nil {
		w.Home.Logf("daemon: %v", err)
	}
}
