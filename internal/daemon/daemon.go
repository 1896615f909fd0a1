// Package daemon runs the engine for one user: it keeps the journal, serves
// the socket and watches the processes that agents run in.
package daemon

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/engine"
	"github.com/meanwhile/meanwhile/internal/home"
	"github.com/meanwhile/meanwhile/internal/store"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// IdleExit is how long the daemon stays with no live agent and no viewer.
	IdleExit = 30 * time.Minute
	// lockWait outlasts the moment for which a client tests the lock.
	lockWait = 100 * time.Millisecond
)

// ErrRunning says that another daemon serves this Home.
var ErrRunning = errors.New("a daemon is already running")

// Options configure a daemon.
type Options struct {
	Home     home.Home
	IdleExit time.Duration
	// Ours is the name of meanwhile's own processes, which belong to no tool call.
	Ours string
	// Environ holds the variables that config.DaemonEnviron picks.
	Environ []string
	// Ready, if set, is called once the socket listens.
	Ready func()
}

type daemon struct {
	Options
	store     *store.Store
	engine    *engine.Engine
	startedAt time.Time
	stop      func()

	fleet    atomic.Pointer[wire.FleetStatus]
	spoolMu  sync.Mutex
	requests atomic.Int64 // ever begun
	serving  atomic.Int64 // not yet answered
}

// Run serves until ctx is done, a client asks it to stop, or it has been idle.
func Run(ctx context.Context, o Options) error {
	if err := home.MakeDir(o.Home.State); err != nil {
		return err
	}
	lock := flock.New(o.Home.DaemonLock())
	defer lock.Close()
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(wait, lockWait/10); errors.Is(err, context.DeadlineExceeded) {
		return ErrRunning
	} else if err != nil {
		return err
	}

	d := &daemon{Options: o, startedAt: time.Now().UTC()}
	if err := d.restore(); err != nil {
		return err
	}
	defer d.store.Close()
	socket, err := o.Home.Socket()
	if err != nil {
		return err
	}
	listener, err := listen(socket)
	if err != nil {
		return err
	}
	d.serve(ctx, listener, socket)
	return nil
}

func (d *daemon) serve(ctx context.Context, listener net.Listener, socket string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.stop = func() {
		listener.Close()
		cancel()
	}
	server := &http.Server{
		Handler:           d.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	watcher, notifier := newWatcher(d), newNotifier(d)
	// Before the first answer, so that nobody is shown an agent that died
	// or ended while the daemon was away.
	watcher.round()

	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		defer cancel()
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			d.Home.Logf("daemon: %v", err)
		}
	})
	wg.Go(func() { d.fold(ctx) })
	wg.Go(func() { d.prune(ctx) })
	wg.Go(func() { notifier.run(ctx) })
	wg.Go(func() { d.publish(ctx) })
	wg.Go(func() { watcher.keep(ctx) })
	if d.Ready != nil {
		d.Ready()
	}
	watcher.run(ctx, socket)
	cancel()
	grace, done := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer done()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
}

// listen may replace a stale socket because the caller holds the lock.
func listen(socket string) (net.Listener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}
