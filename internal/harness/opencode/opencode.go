// Package opencode is the adapter for OpenCode. What it relies on was observed
// in version 1.19.5.
//
// One plugin serves every session of an OpenCode process, and gives each
// session that is at work a bridge and a decoder of its own.
package opencode

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const name = "opencode"

// toolPrefix is what OpenCode puts before the names of meanwhile's MCP tools.
const toolPrefix = "meanwhile_"

// Adapter returns the adapter.
func Adapter() harness.Adapter {
	return harness.Adapter{
		Name: name, Setup: Setup,
		Phases: map[meanwhile.Phase]harness.Sight{
			meanwhile.PhaseStarting:         harness.Seen,
			meanwhile.PhaseWaitingModel:     harness.Seen,
			meanwhile.PhaseThinking:         harness.Seen,
			meanwhile.PhaseTool:             harness.Seen,
			meanwhile.PhasePreparing:        harness.Seen,
			meanwhile.PhaseRetrying:         harness.Seen,
			meanwhile.PhaseCompacting:       harness.Seen,
			meanwhile.PhaseRecovering:       harness.Inferred,
			meanwhile.PhaseWaitingSubagents: harness.Seen,
			meanwhile.PhaseWorking:          harness.Seen,
		},
		Features: harness.Features{
			harness.ChildCheckins: "", harness.MainCheckins: "", harness.RowOnScreen: "", harness.CardOnScreen: "", harness.NeedsInput: "",
			harness.StatusFiles: "", harness.StepTables: "", harness.TodoSteps: "", harness.Steer: "", harness.Stop: "", harness.StopAtOnce: "",
			harness.Asides: "",
		},
		Bridge:        func() harness.Decoder { return new(session).decode },
		Launch:        launch,
		HasStepTables: hasStepTables,
	}
}
