package core

import (
	"cmp"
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

// describe takes in what e says about who the agent is. Any event may carry
// that, since any may be the first.
func (m *Machine) describe(a *Agent, e *event.Event) {
	starting := e.Kind == meanwhile.KindStart
	// A guess names the session's main agent, so it knows better only of a child whose session has a new id.
	if e.Parent != "" && (!e.Guess || a.Parent == "" || m.endedMain(a.Parent) && !m.endedMain(e.Parent)) {
		m.reparent(a, e.Parent)
	}
	if starting && !e.Guess {
		a.Background = false
	}
	a.Background = a.Background || e.Background
	a.Name = cmp.Or(e.Name, a.Name)
	a.Label = cmp.Or(e.Label, a.Label)
	a.Harness = cmp.Or(e.Harness, a.Harness)
	a.Model = cmp.Or(e.Model, a.Model)
	a.TurnLimit = cmp.Or(e.TurnLimit, a.TurnLimit)
	a.Interrupt, a.StopsAtOnce = cmp.Or(e.Interrupt, a.Interrupt), a.StopsAtOnce || e.StopsAtOnce
	if e.Asides != nil {
		a.Asides, a.StopsAtOnce = e.Asides, e.StopsAtOnce
	}
	if starting || e.Cannot != nil {
		a.Cannot = e.Cannot
	}
	a.Tracking.Plan = cmp.Or(e.Plan, a.Tracking.Plan)
	// A prompt that names no feature leaves the one that an earlier prompt named.
	if d := e.Dispatch; d != nil {
		a.Tracking.Feature, a.Tracking.Doubt = cmp.Or(d.Feature, a.Tracking.Feature), false
	}
	if e.CanResume != nil {
		a.NoResume = !*e.CanResume
	}
	if starting || e.Mode != "" {
		a.Mode, a.ChildrenUnguarded = e.Mode, e.ChildrenUnguarded
	}
	if starting || a.Project == "" {
		a.Project = cmp.Or(e.Project, a.Project)
	}
	if starting {
		a.TextOnly = e.TextOnly
	}
	if e.Policy != nil && (starting || a.Policy == nil) {
		a.Policy, a.GivenPolicy = e.Policy, !e.DefaultPolicy
	}
	// A session's id is not a process: it runs where it was last heard from.
	if e.PID != 0 && (starting || a.PID == 0 || !e.Inferred && e.Kind != meanwhile.KindEnd && !e.At.Before(a.DirectAt)) {
		if !a.runsUnder(e) {
			a.BackgroundCalls = nil
		}
		a.PID, a.PIDStart, a.PIDSpace = e.PID, e.PIDStart, e.PIDSpace
	}

	if p := m.agents[a.Parent]; p != nil {
		a.Harness = cmp.Or(a.Harness, p.Harness)
		a.Project = cmp.Or(a.Project, p.Project)
		if a.Policy == nil || p.GivenPolicy && !a.GivenPolicy {
			a.Policy, a.GivenPolicy = p.Policy, p.GivenPolicy
		}
		if a.PID == 0 {
			a.PID, a.PIDStart, a.PIDSpace = p.PID, p.PIDStart, p.PIDSpace
		}
	}
}

func (m *Machine) endedMain(id string) bool {
	p := m.agents[id]
	return p != nil && p.Parent == "" && !p.live()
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

// census counts a parent's active children, so that an event costs the same
// however many siblings its agent has.
type census struct{ all, blocking, needing int }

// standing is how an agent counts in its parent's census. The zero one does not.
type standing struct {
	parent        string
	blocks, needs bool
}

// needsInput reports whether a or an agent under it waits for the user.
func (m *Machine) needsInput(a *Agent) bool {
	return a.Shown.State == meanwhile.StateNeedsInput || m.active[a.ID].needing > 0
}

// count brings a's standing up to date, and reports whether that changed it.
func (m *Machine) count(a *Agent) bool {
	var now standing
	if a.active() && a.Parent != "" {
		now = standing{a.Parent, !a.Background, m.needsInput(a)}
	}
	if now == a.counted {
		return false
	}
	m.addToCensus(a.counted, -1)
	m.addToCensus(now, 1)
	a.counted = now
	return true
}

func (m *Machine) addToCensus(s standing, n int) {
	c := m.active[s.parent]
	c.all += n
	if s.blocks {
		c.blocking += n
	}
	if s.needs {
		c.needing += n
	}
	m.active[s.parent] = c
	if c.all == 0 || s.parent == "" {
		delete(m.active, s.parent)
	}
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

// claimSpawn matches a child whose harness did not say who launched it with
// the open calls in its tree that launch an agent of its name. It takes only
// what all of those calls agree on.
func (m *Machine) claimSpawn(a *Agent, e *event.Event) {
	var first *call
	var parent string
	var agreed event.Spawn
	var visit func(p *Agent)
	visit = func(p *Agent) {
		for _, c := range p.Turn.Calls {
			switch {
			case c.Spawn == nil || c.Claimed || c.Ended || c.Spawn.Name != e.Name:
			case first == nil:
				first, parent, agreed = c, p.ID, *c.Spawn
			default:
				parent = ifEqual(parent, p.ID)
				agreed.Label = ifEqual(agreed.Label, c.Spawn.Label)
				agreed.Doubt = agreed.Doubt || feature(c.Spawn) != feature(&agreed)
				// Whichever call is left over stays just as doubtful.
				c.Spawn.Label, c.Spawn.Doubt = agreed.Label, agreed.Doubt
			}
		}
		for _, child := range m.children[p.ID] {
			visit(child)
		}
	}
	if root := m.agents[e.Parent]; root != nil {
		visit(root)
	}
	if first != nil {
		first.Claimed = true
		a.Parent, a.Label = cmp.Or(parent, a.Parent), agreed.Label
		a.Tracking.Doubt = agreed.Doubt
		if !agreed.Doubt {
			a.Tracking.Feature = feature(&agreed)
		}
	}
}

func feature(s *event.Spawn) string {
	if s.Dispatch == nil {
		return ""
	}
	return s.Dispatch.Feature
}

func ifEqual(a, b string) string {
	if a == b {
		return a
	}
	return ""
}
