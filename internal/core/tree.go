package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// admit refuses an event that would break a limit. a is nil for a new agent.
func (m *Machine) admit(a *Agent, e *event.Event) error {
	opens := a == nil || !a.live() && (e.Kind == meanwhile.KindStart || m.disproves(a, e))
	if opens && m.Live() >= MaxLive {
		return fmt.Errorf("the limit of %d live agents is reached", MaxLive)
	}
	if e.Parent == "" || a != nil && a.Parent == e.Parent {
		return nil
	}
	depth := m.height(e.Agent)
	for id := e.Parent; id != ""; id = m.parentOf(id) {
		if id == e.Agent {
			return errors.New("an agent cannot be its own ancestor")
		}
		depth++
		if depth > MaxDepth {
			return fmt.Errorf("agents are nested beyond the limit of %d deep", MaxDepth)
		}
	}
	return nil
}

// height is how deep the live agents under id go. They may have come before it.
func (m *Machine) height(id string) (height int) {
	for _, child := range m.children[id] {
		height = max(height, 1+m.height(child.ID))
	}
	return height
}

func (m *Machine) parentOf(id string) string {
	if a := m.agents[id]; a != nil {
		return a.Parent
	}
	return ""
}

func (m *Machine) create(e *event.Event) *Agent {
	a := &Agent{ID: e.Agent, Parent: e.Parent}
	m.agents[a.ID] = a
	if len(m.children[a.ID]) > 0 || slices.ContainsFunc(m.ended, func(other *Agent) bool { return other.Parent == a.ID }) {
		m.revisions.ended++ // it brings descendants that came before it into a tree
	}
	m.begin(a, e)
	if e.Guess {
		m.claimSpawn(a, e)
	}
	m.link(a)
	return a
}

func (m *Machine) reparent(a *Agent, parent string) {
	old := a.Parent
	if old == parent {
		return
	}
	m.unlink(a)
	a.Parent = parent
	m.revisions.ended++ // its ended descendants move with it
	if a.live() {
		m.link(a)
	}
	m.count(a)
	a.listed = meanwhile.Subagent{} // so that its new parent's row takes it in
	m.settleID(old)
}

// tree returns root and its descendants, in no order.
func (m *Machine) tree(root string) (agents []*Agent) {
	var addLiveUnder func(id string)
	addLiveUnder = func(id string) {
		for _, child := range m.children[id] {
			agents = append(agents, child)
			addLiveUnder(child.ID)
		}
	}
	if a := m.agents[root]; a != nil {
		agents = append(agents, a)
	}
	addLiveUnder(root)
	// No ended agent is among its parent's children, though its own may live on.
	for _, a := range m.ended {
		if a.ID != root && m.descends(a, root) {
			agents = append(agents, a)
			addLiveUnder(a.ID)
		}
	}
	return agents
}

func (m *Machine) link(a *Agent) {
	if a.Parent == "" {
		return
	}
	siblings := m.children[a.Parent]
	i, _ := slices.BinarySearchFunc(siblings, a, byStart)
	m.children[a.Parent] = slices.Insert(siblings, i, a)
}

func (m *Machine) unlink(a *Agent) {
	siblings := m.children[a.Parent]
	i, found := slices.BinarySearchFunc(siblings, a, byStart)
	switch {
	case !found:
	case len(siblings) == 1:
		delete(m.children, a.Parent)
	default:
		m.children[a.Parent] = slices.Delete(siblings, i, i+1)
	}
}

// descends reports whether a is root or one of its descendants.
func (m *Machine) descends(a *Agent, root string) bool {
	for id := a.ID; id != ""; id = m.parentOf(id) {
		if id == root {
			return true
		}
	}
	return false
}

// rootOf returns the main agent of a's tree, or nil if that is not known.
func (m *Machine) rootOf(a *Agent) *Agent {
	for a != nil && a.Parent != "" {
		a = m.agents[a.Parent]
	}
	return a
}
