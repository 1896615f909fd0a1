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
				publisher.Go(func() { d.publishAs(publishing, next) })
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

// publishAs publishes under the first name that no earlier daemon has.
func (d *daemon) publishAs(ctx context.Context, c fleet.Config) {
	for name := fleet.LoadName(d.Home, c.Host); ctx.Err() == nil; name.Next() {
		c.Host = name.String()
		status := wire.FleetStatus{Host: c.Host, Error: "connecting"}
		if c.Host != name.Wanted {
			status.Taken = name.Wanted
		}
		d.fleet.Store(&status)
		fleet.Publish(ctx, c, fleetHost{d}, func(err error) {
			// Only a name that the server allows is kept.
			if err == nil {
				name.Keep()
			}
			d.noteFleet(status, err)
		})
	}
}

// noteFleet logs a failure once, however long it lasts.
func (d *daemon) noteFleet(status wire.FleetStatus, err error) {
	status.Error = ""
	if err != nil {
		status.Error = err.Error()
	}
	if before := d.fleet.Swap(&status); err != nil && (before == nil || before.Error != status.Error) {
		d.Home.Logf("daemon: fleet: %v", status)
	}
}

type fleetHost struct{ *daemon }

func (h fleetHost) Snapshot() meanwhile.Snapshot { return h.engine.Snapshot(core.Filter{All: true}) }

func (h fleetHost) Wait(ctx context.Context, revision int64) { h.engine.Wait(ctx, revision) }

func (h fleetHost) Command(agent string, run time.Time, kind meanwhile.CommandKind, text, shown string) (meanwhile.Agent, error) {
	return h.engine.Command(agent, run, kind, text, shown)
}
