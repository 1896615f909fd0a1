package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// settingsInterval is how soon a change to the fleet's settings takes effect.
const settingsInterval = 5 * time.Second

// publish keeps a publisher running for as long as the settings ask for one.
func (d *daemon) publish(ctx context.Context) {
	var current fleet.Config
	var publisher sync.WaitGroup
	stop := func() {}
	defer publisher.Wait()
	for {
		settings, _ := d.settings()
		if next := d.fleetConfig(settings); next != current {
			stop()
			publisher.Wait()
			d.fleet.Store(nil)
			current = next
			if next.URL != "" {
				publishing, cancel := context.WithCancel(ctx)
				stop = cancel
				d.fleet.Store(&wire.FleetStatus{Host: next.Host, Error: "connecting"})
				publisher.Go(func() { fleet.Publish(publishing, next, fleetHost{d}, func(err error) { d.noteFleet(next.Host, err) }) })
			}
		}
		select {
		case <-ctx.Done():
			stop()
			return
		case <-time.After(settingsInterval):
		}
	}
}

func (d *daemon) fleetConfig(s config.Settings) fleet.Config {
	c := fleet.ConfigFrom(s)
	if s.Get(config.FleetHost) == "" {
		c.Host = d.hostName()
	}
	return c
}

// noteFleet logs a failure once, however long it lasts.
func (d *daemon) noteFleet(host string, err error) {
	status := &wire.FleetStatus{Host: host}
	if err != nil {
		status.Error = err.Error()
	}
	if before := d.fleet.Swap(status); err != nil && (before == nil || before.Error != status.Error) {
		d.Home.Logf("daemon: fleet: %v", err)
	}
}

type fleetHost struct{ *daemon }

func (h fleetHost) Snapshot() meanwhile.Snapshot { return h.engine.Snapshot(core.Filter{All: true}) }

func (h fleetHost) Wait(ctx context.Context, revision int64) { h.engine.Wait(ctx, revision) }

func (h fleetHost) Command(agent string, run time.Time, kind meanwhile.CommandKind, text, shown string) (meanwhile.Agent, error) {
	return h.engine.Command(agent, run, kind, text, shown)
}
