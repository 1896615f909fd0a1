package view

import (
	"slices"
	"testing"

	"github.com/meanwhile/meanwhile"
)

func TestBackgroundCalls(t *testing.T) {
	calls := []meanwhile.BackgroundCall{{Tool: "Bash", Since: ago(372)}, {Tool: "Monitor", Since: ago(9)}}
	waiting := &meanwhile.Activity{Phase: meanwhile.PhaseWaitingBackground, Tool: "Bash", Since: ago(372)}
	busy := []meanwhile.Signal{{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessBusy}}
	parentOf := func(child meanwhile.Subagent) meanwhile.Agent {
		return meanwhile.Agent{Activity: &meanwhile.Activity{Phase: meanwhile.PhaseWaitingSubagents, Agents: []meanwhile.Subagent{child}}}
	}
	for want, a := range map[string]meanwhile.Agent{
		"Waiting for background command (Bash) · busy · 6m12s": {Activity: waiting, BackgroundCalls: calls[:1], Signals: busy},
		"Thinking · 3s · background: Bash, Monitor":            {Activity: &meanwhile.Activity{Phase: meanwhile.PhaseThinking, Since: ago(3)}, BackgroundCalls: calls},
		"idle · background: Bash 6m12s, Monitor 9s":            {State: meanwhile.StateIdle, BackgroundCalls: calls},
		"Waiting for lead · Running (background)":              parentOf(meanwhile.Subagent{Name: "lead", LastPhase: meanwhile.PhaseWaitingBackground}),
		"Waiting for lead · Waiting for subagents":             parentOf(meanwhile.Subagent{Name: "lead", LastPhase: meanwhile.PhaseWaitingSubagents}),
	} {
		if got := english(80).fit(english(80).agentRow(a), 80); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	tree := english(80).Tree([]meanwhile.Agent{{ID: "p", State: meanwhile.StateIdle, BackgroundCalls: calls}})
	if want := "  background: Bash 6m12s, Monitor 9s"; !slices.Contains(tree, want) {
		t.Errorf("%q lacks %q", tree, want)
	}
}
