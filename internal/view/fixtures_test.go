package view

import (
	"fmt"
	"time"

	"github.com/meanwhile/meanwhile"
)

var now = time.Date(2026, 9, 9, 14, 40, 0, 0, time.UTC)

func ago(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }

func tool(name string, seconds int) meanwhile.Activity {
	return meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: name, Since: ago(seconds)}
}

func running(id, parent, name string, a meanwhile.Activity, signals ...meanwhile.Signal) meanwhile.Agent {
	return meanwhile.Agent{
		ID: id, Parent: parent, Name: name, State: meanwhile.StateRunning,
		StartedAt: ago(500), Activity: &a, Signals: signals,
	}
}

func inState(a meanwhile.Agent, state meanwhile.State) meanwhile.Agent {
	a.State, a.Activity, a.Signals = state, nil, nil
	if state == meanwhile.StateNeedsInput {
		a.Input = &meanwhile.Input{Reason: "permission", Since: ago(12)}
	}
	if state.Ended() {
		a.EndedAt = ago(200)
	}
	return a
}

func reporting(a meanwhile.Agent, r meanwhile.Report) meanwhile.Agent {
	a.Checkin = meanwhile.Checkin{State: meanwhile.CheckinAnswered, AskedCount: 2, AnsweredCount: 2, Report: &r}
	return a
}

// family is a main agent that waits for children, followed by them.
func family(children ...meanwhile.Agent) []meanwhile.Agent {
	wait := meanwhile.Activity{Phase: meanwhile.PhaseWaitingSubagents, Since: ago(72)}
	for _, c := range children {
		if c.Parent != "p1" || c.State.Ended() {
			continue
		}
		s := meanwhile.Subagent{ID: c.ID, Name: c.Name, LastPhase: meanwhile.PhaseWaitingModel, NeedsInput: needsUser(c)}
		if c.Activity != nil && c.Activity.Phase == meanwhile.PhaseTool {
			s.LastPhase, s.LastToolName = meanwhile.PhaseTool, c.Activity.Tool
		}
		wait.SubagentCount++
		if len(wait.Agents) < 8 {
			wait.Agents = append(wait.Agents, s)
		}
	}
	return append([]meanwhile.Agent{running("p1", "", "main", wait)}, children...)
}

var (
	busy      = meanwhile.Signal{Code: meanwhile.SignalLongTool, Tool: "Bash", Process: meanwhile.ProcessBusy, Programs: []string{"go", "compile"}}
	inactive  = meanwhile.Signal{Code: meanwhile.SignalLongTool, Tool: "Bash", Process: meanwhile.ProcessInactive, InactiveSince: ago(190)}
	repeating = meanwhile.Signal{Code: meanwhile.SignalRepeating, Count: 5, Calls: 1, Since: ago(130)}
	failing   = meanwhile.Signal{Code: meanwhile.SignalFailing, Count: 4}

	report = meanwhile.Report{
		Current: "Tracing configuration precedence across global and project profiles.",
		Why:     "Two sources disagree.",
		Found:   "Repository pins override the global profile.",
		Next:    "Verify launch-time reconciliation.",
		At:      ago(20),
	}

	explore = func() meanwhile.Agent {
		a := reporting(running("c1", "p1", "explore", tool("Grep", 5)), report)
		a.Label = "Map config precedence"
		return a
	}()
	tests = reporting(running("c2", "p1", "tests", tool("Bash", 242), busy),
		meanwhile.Report{Current: "Running the integration suite against Postgres.", Next: "Read the failures.", At: ago(250)})
)

func workers(n int) []meanwhile.Agent {
	var agents []meanwhile.Agent
	for i := 1; i <= n; i++ {
		a := running(fmt.Sprintf("w%d", i), "p1", fmt.Sprintf("review%d", i), tool("Read", i))
		a.Label = fmt.Sprintf("Review package %d", i)
		agents = append(agents, a)
	}
	return agents
}

// everyRow has an agent for each phase and each signal.
func everyRow() []meanwhile.Agent {
	var agents []meanwhile.Agent
	add := func(a meanwhile.Activity, signals ...meanwhile.Signal) {
		agents = append(agents, running("a", "", "a", a, signals...))
	}
	for _, a := range []meanwhile.Activity{
		{Phase: meanwhile.PhaseStarting},
		{Phase: meanwhile.PhaseWaitingModel},
		{Phase: meanwhile.PhaseThinking},
		{Phase: meanwhile.PhasePreparing},
		{Phase: meanwhile.PhaseRetrying, Attempt: 2, RetryDelayMs: 16000, Error: &meanwhile.RetryError{Code: "overloaded", ProviderStatus: 529}},
		{Phase: meanwhile.PhaseCompacting, Reason: "threshold"},
		{Phase: meanwhile.PhaseRecovering},
		{Phase: meanwhile.PhaseWorking},
		{Phase: meanwhile.PhaseWorking, Mode: "plan"},
		{Phase: meanwhile.PhaseWorking, Mode: "goal"},
		{Phase: meanwhile.PhaseWaitingSubagents, SubagentCount: 1},
		{Phase: meanwhile.PhaseWaitingSubagents, SubagentCount: 2},
	} {
		a.Since = ago(12)
		add(a)
	}
	add(*family(explore)[0].Activity)
	add(*family(explore, tests)[0].Activity)
	add(*family(explore, inState(tests, meanwhile.StateNeedsInput))[0].Activity)
	add(*family(workers(11)...)[0].Activity)
	add(tool("Edit", 1))
	add(tool("mcp__github__list_pull_request_reviews", 3))
	add(tool("Bash", 242), busy)
	add(tool("Bash", 242), inactive)
	add(tool("Bash", 2), repeating)
	add(tool("Bash", 2), failing, meanwhile.Signal{Code: meanwhile.SignalUnanswered, Count: 2})
	add(meanwhile.Activity{Phase: meanwhile.PhaseWaitingModel, Since: ago(3840)}, meanwhile.Signal{Code: meanwhile.SignalLongModelWait})
	return agents
}
