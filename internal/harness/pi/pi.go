// Package pi is the adapter for the Pi coding agent. What it relies on was
// observed in Pi 1.10.0, with its example subagent extension, in Pi 0.86.1 and
// in pi-subagents 0.88.1, and read in the source of Gentle Agents.
//
// Every Pi session, a child's too, loads the extension and so gets a bridge
// and a decoder of its own.
package pi

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const name = "pi"

// channel is text, because a child's tool list hides any tool that it does not name.
const channel = meanwhile.ChannelText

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
			meanwhile.PhaseRetrying:         harness.Inferred,
			meanwhile.PhaseCompacting:       harness.Seen,
			meanwhile.PhaseWaitingSubagents: harness.Seen,
			meanwhile.PhaseWorking:          harness.Seen,
		},
		Features: harness.Features{
			harness.ChildCheckins: "", harness.MainCheckins: "", harness.RowOnScreen: "", harness.CardOnScreen: "", harness.NeedsInput: "",
			harness.StatusFiles: "", harness.StepTables: "", harness.Steer: "", harness.Stop: "", harness.StopAtOnce: "",
			harness.Asides: "with Anthropic's and OpenAI's APIs",
		},
		Bridge: func() harness.Decoder { return new(session).decode },
		Launch: launch,
	}
}
