package hook

import (
	"context"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Settings returns the settings of the agents that work in project. A broken
// one falls back to the next source; `meanwhile config` names it.
func Settings(env harness.Env, project string) config.Settings {
	settings, _ := config.Resolve(config.Sources{Getenv: env.Getenv, Dir: project, UserFile: env.Home.ConfigFile})
	return settings
}

// Prepare makes a call's events ready for Relay, for a process that handles
// many calls. It leaves out those that are not valid, and says why.
func Prepare(env harness.Env, call harness.Call) ([]event.Event, error) {
	if len(call.Events) == 0 {
		return nil, nil
	}
	return prepareAll(call.Events, env, call.Session.Project, Settings(env, call.Session.Project).Policy())
}

// Relay delivers prepared events, or spools them once ctx is done. It returns
// a reply for each, even along with an error.
func Relay(ctx context.Context, adapter harness.Adapter, env harness.Env, events []event.Event) ([]meanwhile.Reply, error) {
	harness.NoteHeard(env.Home, adapter.Name, time.Now())
	return relay(ctx, wire.Client{Home: env.Home, Executable: env.Executable}, events)
}
