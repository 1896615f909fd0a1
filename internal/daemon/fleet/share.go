package fleet

import "github.com/meanwhile/meanwhile"

// share returns what may leave the machine. It names each field that may, so
// that one added to Agent later stays behind. What is only live never does.
func share(a meanwhile.Agent, host string, text bool) meanwhile.Agent {
	ifText := func(s string) string {
		if text {
			return s
		}
		return ""
	}
	c := a.Checkin
	shared := meanwhile.Agent{
		ID: a.ID, Parent: a.Parent, Name: a.Name, Host: host, Background: a.Background, StopsAtOnce: a.StopsAtOnce, Asides: a.Asides,
		State: a.State, StartedAt: a.StartedAt, EndedAt: a.EndedAt, YourTurnSince: a.YourTurnSince, Label: ifText(a.Label), Branch: ifText(a.Branch),
		Checkin: meanwhile.Checkin{State: c.State, Reason: c.Reason, AskedAt: c.AskedAt, AskedCount: c.AskedCount, AnsweredCount: c.AnsweredCount, Aside: c.Aside},
	}
	if text {
		shared.Checkin.Report = c.Report
	}
	if a.Activity != nil {
		shared.Activity = shareActivity(a.Activity, ifText)
	}
	if a.Input != nil {
		shared.Input = &meanwhile.Input{Since: a.Input.Since, About: ifText(a.Input.About)}
	}
	if c := a.Changes; c != nil {
		shared.Changes = &meanwhile.Changes{Files: c.Files, Added: c.Added, Removed: c.Removed}
		if text {
			shared.Changes.Recent = c.Recent
		}
	}
	for _, s := range a.Signals {
		shared.Signals = append(shared.Signals, meanwhile.Signal{
			Code: s.Code, Since: s.Since, Tool: s.Tool, Process: s.Process, InactiveSince: s.InactiveSince, Count: s.Count, Calls: s.Calls,
			Cause: s.Cause, OutputAt: s.OutputAt, CostUSD: s.CostUSD, About: ifText(s.About), File: ifText(s.File), WithLabel: ifText(s.WithLabel),
		})
	}
	for _, c := range a.Commands {
		command := meanwhile.Command{Kind: c.Kind, State: c.State, Reason: c.Reason, RequestedAt: c.RequestedAt, SettledAt: c.SettledAt}
		if c.Kind == meanwhile.CommandAsk {
			command.Text, command.Answer = ifText(c.Text), ifText(c.Answer)
		}
		shared.Commands = append(shared.Commands, command)
	}
	return shared
}

func shareActivity(a *meanwhile.Activity, ifText func(string) string) *meanwhile.Activity {
	shared := &meanwhile.Activity{
		Phase: a.Phase, Since: a.Since, Inferred: a.Inferred, Tool: a.Tool, About: ifText(a.About), Reason: a.Reason, Mode: a.Mode,
		Attempt: a.Attempt, RetryDelayMs: a.RetryDelayMs, RetryAt: a.RetryAt, LimitResetsAt: a.LimitResetsAt, SubagentCount: a.SubagentCount,
	}
	if a.Error != nil {
		shared.Error = &meanwhile.RetryError{Code: a.Error.Code, ProviderStatus: a.Error.ProviderStatus}
	}
	for _, c := range a.Agents {
		shared.Agents = append(shared.Agents, meanwhile.Subagent{
			ID: c.ID, Name: c.Name, Label: ifText(c.Label), LastPhase: c.LastPhase, LastToolName: c.LastToolName, NeedsInput: c.NeedsInput,
		})
	}
	return shared
}
