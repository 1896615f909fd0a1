package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/meanwhile/meanwhile"
)

// Filter selects the agents of a snapshot. The zero Filter is all live ones, and failed sessions that wait for their user.
type Filter struct {
	// All adds the ended agents that are still in memory.
	All bool
	// Tree keeps only the agent with this id and its descendants.
	Tree string
	// Agent keeps only the agent with this id.
	Agent string
}

// Snapshot returns the agents as of the latest input.
func (m *Machine) Snapshot(f Filter) meanwhile.Snapshot {
	var agents []*Agent
	switch one := m.agents[f.Agent]; {
	case f.Agent == "" && f.Tree == "":
		agents = slices.Collect(maps.Values(m.agents))
	case f.Agent == "":
		agents = m.tree(f.Tree)
	case one != nil && (f.Tree == "" || m.descends(one, f.Tree)):
		agents = []*Agent{one}
	}
	agents = slices.DeleteFunc(agents, func(a *Agent) bool { return !f.All && !a.current() })
	slices.SortFunc(agents, byStart)
	s := meanwhile.Snapshot{Version: meanwhile.SnapshotVersion, Revision: m.header.Revision, Agents: make([]meanwhile.Agent, len(agents))}
	for i, a := range agents {
		s.Agents[i] = a.View()
	}
	return s
}

// Agent returns the agent with an id, if it is in memory.
func (m *Machine) Agent(id string) (meanwhile.Agent, bool) {
	if a := m.agents[id]; a != nil {
		return a.View(), true
	}
	return meanwhile.Agent{}, false
}

// Project returns an agent's project folder, or else its parent's.
func (m *Machine) Project(agent, parent string) string {
	if a := cmp.Or(m.agents[agent], m.agents[parent]); a != nil {
		return a.Project
	}
	return ""
}
