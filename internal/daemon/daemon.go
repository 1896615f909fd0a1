// Package daemon runs the engine for one user: it keeps the journal, serves
// the socket and watches the processes that agents run in.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

// IdleExit is how long the daemon stays with no live agent and no viewer.
const IdleExit = 30 * time.Minute

// Options configure a daemon.
type Options struct {
	Home     home.Home
	IdleExit time.Duration
	// Ours is the name of meanwhile's own processes, which belong to no tool call.
	Ours string
	// Environ holds the variables that config.DaemonEnviron picks.
	Environ []string
	// Release, if set, is what it passes for in place of buildinfo.Release.
	Release string
	// Ready, if set, is called once the socket listens.
	Ready func()
}

type daemon struct {
	Options
	store     *store.Store
	engine    *engine.Engine
	startedAt time.Time
	stop      func()
	hostName  func() string

	fleet    atomic.Pointer[wire.FleetStatus]
	spoolMu  sync.Mutex
	requests atomic.Int64 // ever begun
	news     atomic.Int64 // commits with an entry that is not routine
	serving  atomic.Int64 // not yet answered
}

// Run serves until ctx is done, a client asks it to stop, or it has been idle.
func Run(ctx context.Context, o Options) error {
	if err := home.MakeDir(o.Home.State); err != nil {
		return err
	}
	o.Release = cmp.Or(o.Release, buildinfo.Release)
	lock := flock.New(o.Home.DaemonLock())
	defer lock.Close()
	if err := acquire(ctx, lock, o); err != nil {
		return err
	}

	if err := lookout.Want(o.Home); err != nil {
		o.Home.Logf("daemon: %v", err)
	}
	d := &daemon{Options: o, startedAt: time.Now().UTC()}
	d.hostName = sync.OnceValue(func() string { return fleet.HostName(o.Home) })
	if err := d.restore(); err != nil {
		return err
	}
	defer d.store.Close()
	listener, err := listen(o.Home)
	if err != nil {
		return err
	}
	d.serve(ctx, listener)
	return nil
}

func (d *daemon) serve(ctx context.Context, listener *socket) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.stop = func() {
		listener.Close()
		cancel()
	}
	// It has no timeouts: only the user can reach the socket, and an idle connection is kept on purpose.
	door := newDoor(ctx, listener, d.Home)
	server := &http.Server{
		Handler:     door.guard(d.routes(listener)),
		ConnContext: withPeer,
		ConnState:   door.note,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	watcher, desktop, webhook := newWatcher(d), newNotifier(d, config.NotifyDesktop), newNotifier(d, config.NotifyWebhook)
	// Before the first answer, so that nobody is shown an agent that died
	// or ended while the daemon was away.
	watcher.round()

	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		defer cancel()
		if err := server.Serve(door); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			d.Home.Logf("daemon: %v", err)
		}
	})
	wg.Go(func() { d.fold(ctx) })
	wg.Go(func() { d.prune(ctx) })
	wg.Go(func() { desktop.run(ctx) })
	wg.Go(func() { webhook.run(ctx) })
	wg.Go(func() { d.publish(ctx) })
	wg.Go(func() { d.engine.KeepWhen(ctx, watcher.keepDue) })
	if d.Ready != nil {
		d.Ready()
	}
	watcher.run(ctx, listener)
	cancel()
	grace, done := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer done()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
}

// settings come from no project's file: the daemon serves them all.
func (d *daemon) settings() (config.Settings, error) {
	return config.Resolve(config.Sources{Getenv: harness.Getenv(d.Environ), UserFile: d.Home.ConfigFile})
}
