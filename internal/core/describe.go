package core

import (
	"cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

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
