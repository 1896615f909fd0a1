package daemon

import (
	"fmt"
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// find returns the agent with the id ref, else the only current agent that it
// matches, else the only ended one. tree, if set, confines those in memory to the ones under that agent.
func (d *daemon) find(ref, tree string) (meanwhile.Agent, error) {
	id, only := wire.Exact(ref)
	exact := func(a meanwhile.Agent) bool { return a.ID == id }
	found := wire.Match(ref, d.engine.Snapshot(core.Filter{Tree: tree}).Agents)
	// Without the database, whose damage must not keep an agent from being stopped.
	if i := slices.IndexFunc(found, exact); i >= 0 {
		return found[i], nil
	}
	ended, err := d.store.Ended(id, wire.MaxCandidates)
	if err != nil {
		return meanwhile.Agent{}, err
	}
	if i := slices.IndexFunc(ended, exact); i >= 0 {
		return ended[i], nil
	}
	if len(found) == 0 && !only && ref != "" {
		found = ended
	}
	recent := func() []meanwhile.Agent {
		return wire.Match(ref, d.engine.Snapshot(core.Filter{All: true, Tree: tree}).Agents)
	}
	named := func(a meanwhile.Agent) bool { return a.Name == ref }
	switch {
	case len(found) == 0:
		found = recent()
	case !slices.ContainsFunc(found, named) && !found[0].State.Ended():
		// The name of an agent that has just ended must not reach another whose task has that word.
		found = append(found, slices.DeleteFunc(recent(), func(a meanwhile.Agent) bool { return !named(a) })...)
	}
	switch len(found) {
	case 0:
		return meanwhile.Agent{}, fmt.Errorf("no agent matches %q; `meanwhile status --all` lists them", id)
	case 1:
		return found[0], nil
	}
	return meanwhile.Agent{}, wire.Ambiguous(ref, found)
}
