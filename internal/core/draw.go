package core

import (
	"cmp"
	"reflect"

	"github.com/meanwhile/meanwhile"
)

const listedChildren = 8

// redraw refreshes a's view and reports whether it changed.
func (m *Machine) redraw(a *Agent) bool {
	view := m.draw(a)
	if reflect.DeepEqual(&view, &a.view) {
		return false
	}
	m.revise(a.ID, a.view.Parent)
	a.view = view
	return true
}

func (m *Machine) draw(a *Agent) meanwhile.Agent {
	c := &a.Checkin
	v := meanwhile.Agent{
		ID: a.ID, Parent: a.Parent, Name: a.displayName(), Label: a.Label, Harness: a.Harness, Host: m.host,
		Project: a.Project, Branch: a.Branch, Changes: a.Changes.draw(), Model: a.Model, Background: a.Background,
		State: a.Shown.State, StartedAt: a.StartedAt, EndedAt: a.EndedAt,
		Asides: a.live() && a.hasAsides() && m.enabled(a), StopsAtOnce: a.StopsAtOnce, Interrupt: a.Interrupt,
		StatusFile: a.Tracking.File.Path, Step: a.Tracking.File.Step, StepCount: a.Tracking.File.StepCount,
		Checkin: meanwhile.Checkin{
			State: c.Stage, Reason: c.Reason, AskedAt: c.AskedAt,
			AskedCount: c.AskedCount, AnsweredCount: c.AnsweredCount, Aside: a.drawAside(), Report: c.Report,
		},
	}
	v.Repository, v.Terminal, v.Error = a.Repository, a.Terminal, a.Error
	if a.waitsForUser() {
		v.YourTurnSince = m.wallOf(*a.Attention.YourTurnSince)
	}
	if c.Off {
		v.Checkin.State = meanwhile.CheckinOff
	}
	switch v.State {
	case meanwhile.StateRunning:
		v.Activity = m.drawActivity(a)
	case meanwhile.StateNeedsInput:
		v.Input = &meanwhile.Input{Reason: a.Turn.Input.Reason, Since: m.wallOf(a.Turn.Input.Since), Command: a.Turn.Input.command}
		if c := a.Turn.first(func(c *call) bool { return c.ID != "" && c.ID == a.Turn.Input.Call }); c != nil {
			v.Input.About = c.About
		}
	}
	for _, c := range a.BackgroundCalls {
		if a.live() {
			v.BackgroundCalls = append(v.BackgroundCalls, meanwhile.BackgroundCall{Tool: c.Tool, About: c.About, Since: m.wallOf(c.Since)})
		}
	}
	for _, c := range a.Commands {
		v.Commands = append(v.Commands, c.Command)
	}
	for _, s := range a.Signals {
		drawn := m.drawSignal(s)
		drawn.LastLine = s.lastLine // here only, and so in no entry of history
		if !a.live() {
			drawn.Since = a.EndedAt
		}
		v.Signals = append(v.Signals, drawn)
	}
	return v
}

func (a *Agent) displayName() string {
	if a.Name == "" && a.Parent == "" {
		return "main"
	}
	return cmp.Or(a.Name, "subagent")
}

func (a *Agent) labelOrName() string { return cmp.Or(a.Label, a.displayName()) }

func (m *Machine) drawActivity(a *Agent) *meanwhile.Activity {
	t := &a.Turn
	v := &meanwhile.Activity{Phase: a.Shown.Phase, Since: m.wallOf(a.Shown.Since)}
	switch v.Phase {
	case meanwhile.PhaseTool:
		v.Tool, v.About = t.oldest().Tool, t.oldest().About
		return v
	case meanwhile.PhaseWaitingBackground:
		v.Tool, v.About = a.awaited().Tool, a.awaited().About
		return v
	case meanwhile.PhaseWaitingSubagents:
		v.SubagentCount = m.active[a.ID].all
		for _, child := range m.children[a.ID] {
			if len(v.Agents) == min(v.SubagentCount, listedChildren) {
				break
			}
			if child.active() {
				v.Agents = append(v.Agents, m.drawSubagent(child))
			}
		}
		return v
	case meanwhile.PhaseWorking:
		if a.Mode == "plan" || a.Mode == "goal" {
			v.Mode = a.Mode
		}
	case meanwhile.PhaseRetrying:
		v.Attempt, v.RetryDelayMs, v.Error = t.Attempt, t.RetryDelayMs, t.Error
		if t.RetryDelayMs > 0 {
			v.RetryAt = m.wallOf(t.RetryAt)
		}
	}
	v.Reason, v.Inferred = t.Reason, t.Inferred
	waits := v.Phase == meanwhile.PhaseRetrying || v.Phase == meanwhile.PhaseWaitingModel
	if root := m.rootOf(a); waits && root != nil && root.Session.LimitResetsAt.After(m.wall) {
		v.LimitResetsAt = root.Session.LimitResetsAt
	}
	return v
}

func (m *Machine) drawSubagent(a *Agent) meanwhile.Subagent {
	v := meanwhile.Subagent{
		ID: a.ID, Name: a.displayName(), Label: a.Label, LastPhase: meanwhile.PhaseWaitingModel, LastToolName: a.Turn.LastTool,
		NeedsInput: m.needsInput(a),
	}
	switch c, phase := a.Turn.oldest(), a.Shown.Phase; {
	case phase == meanwhile.PhaseWaitingSubagents, phase == meanwhile.PhaseWaitingBackground:
		v.LastPhase = phase
	case c != nil:
		v.LastPhase = meanwhile.PhaseTool
		if a.Turn.first(func(c *call) bool { return c.open() && c.Tool == v.LastToolName }) == nil {
			v.LastToolName = c.Tool
		}
	case phase == meanwhile.PhaseThinking:
		v.LastPhase = meanwhile.PhaseThinking
	}
	return v
}

func (m *Machine) drawSignal(s signal) meanwhile.Signal {
	v := meanwhile.Signal{
		Code: s.Code, Since: m.wallOf(s.Since), Count: s.Count, Calls: s.Calls,
		Tool: s.Tool, Process: s.Process, Programs: s.Programs, About: s.About, Cause: s.Cause, Port: s.Port,
		With: s.With, WithLabel: s.WithLabel, File: s.File, CostUSD: s.CostUSD,
	}
	if s.Process == meanwhile.ProcessInactive {
		v.InactiveSince = m.wallOf(s.InactiveSince)
		if s.Unawaited {
			v.Process = meanwhile.ProcessIdle
		}
	}
	if s.OutputAt != 0 {
		v.OutputAt = m.wallOf(s.OutputAt)
	}
	return v
}
