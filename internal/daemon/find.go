package daemon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// maxCandidates is how many agents an error about an ambiguous name lists.
const maxCandidates = 5

// find returns the agent with the id ref, else the only live agent whose id
// begins with ref or whose name is ref, else the only such ended one.
// tree, if set, confines the live ones to those under that agent.
func (d *daemon) find(ref, tree string) (meanwhile.Agent, error) {
	live := slices.DeleteFunc(d.engine.Snapshot(core.Filter{Tree: tree}).Agents, func(a meanwhile.Agent) bool {
		return !wire.MayMean(ref, a)
	})
	exact := func(a meanwhile.Agent) bool { return a.ID == ref }
	// Without the database, whose damage must not keep an agent from being stopped.
	if i := slices.IndexFunc(live, exact); i >= 0 {
		return live[i], nil
	}
	ended, err := d.store.Ended(ref, maxCandidates)
	if err != nil {
		return meanwhile.Agent{}, err
	}
	if i := slices.IndexFunc(ended, exact); i >= 0 {
		return ended[i], nil
	}
	all := slices.Concat(live, ended)
	switch {
	case ref == "" || len(all) == 0:
		return meanwhile.Agent{}, fmt.Errorf("no agent matches %q; `meanwhile status --all` lists them", ref)
	case len(live) == 1 || len(all) == 1:
		return all[0], nil
	}
	var ids []string
	for _, a := range all[:min(len(all), maxCandidates)] {
		ids = append(ids, fmt.Sprintf("%s (%s)", a.ID, a.State))
	}
	return meanwhile.Agent{}, fmt.Errorf("%q matches several agents, such as %s", ref, strings.Join(ids, ", "))
}
