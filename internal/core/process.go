package core

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// Process identifies a process beyond the reuse of its number.
type Process struct {
	PID   int
	Start int64
	Space string
}

func (a *Agent) process() Process { return Process{a.PID, a.PIDStart, a.PIDSpace} }

// hasPID reports whether a runs under this pid. What release 0.1.0 stored has no space.
func (a *Agent) hasPID(pid int, space string) bool {
	return a.PID == pid && (a.PIDSpace == space || a.PIDSpace == "" || space == "")
}

// runsUnder reports whether a runs in the process that e names, as far as both are known.
func (a *Agent) runsUnder(e *event.Event) bool {
	return e.PID == 0 || a.PID == 0 || a.hasPID(e.PID, e.PIDSpace)
}

// Processes lists the processes that live agents run in, or that wait after a failure.
func (m *Machine) Processes() []Process {
	var processes []Process
	seen := map[Process]bool{}
	for _, a := range m.agents {
		if !a.current() {
			continue
		}
		if p := m.processOf(a); p.PID != 0 && !seen[p] {
			seen[p] = true
			processes = append(processes, p)
		}
	}
	return processes
}

// processOf looks to the ancestors of an agent whose events all overtook the
// start that named their process.
func (m *Machine) processOf(a *Agent) Process {
	for a.PID == 0 && m.agents[a.Parent] != nil {
		a = m.agents[a.Parent]
	}
	return a.process()
}

// Lose ends the agents of a process that has gone.
func (m *Machine) Lose(now Stamp, p Process) {
	m.Tick(now)
	for _, a := range m.sorted(func(a *Agent) bool { return m.processOf(a) == p }) {
		if a.live() {
			outcome := meanwhile.StateLost
			// A harness that is going down may still report a child's call, which revives it.
			if parent := m.agents[a.Parent]; parent != nil && parent.Outcome == meanwhile.StateCancelled && !a.Background && m.processOf(parent) == p {
				outcome = meanwhile.StateCancelled
			}
			m.end(a, ending{outcome: outcome, presumed: true, at: m.wall})
		} else if a.waitsForUser() {
			a.Attention = attention{}
			m.touch(a)
		}
	}
}
