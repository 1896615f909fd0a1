// Package claude is the adapter for Claude Code. What it relies on was
// observed in version 2.1.358. Hook payloads are documented; transcripts, meta
// files and session files are not, so whatever they lack only lowers the detail.
package claude

import (
	"cmp"
	"path/filepath"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const name = "claude"

// Adapter returns the adapter.
func Adapter() harness.Adapter {
	return harness.Adapter{
		Name: name, Setup: Setup,
		Phases: map[meanwhile.Phase]harness.Sight{
			meanwhile.PhaseStarting:          harness.Seen,
			meanwhile.PhaseWaitingModel:      harness.Inferred,
			meanwhile.PhaseThinking:          harness.Seen,
			meanwhile.PhaseTool:              harness.Seen,
			meanwhile.PhasePreparing:         harness.Seen,
			meanwhile.PhaseRetrying:          harness.Inferred,
			meanwhile.PhaseCompacting:        harness.Seen,
			meanwhile.PhaseRecovering:        harness.Inferred,
			meanwhile.PhaseWaitingSubagents:  harness.Seen,
			meanwhile.PhaseWaitingBackground: harness.Seen,
			meanwhile.PhaseWorking:           harness.Inferred,
		},
		Features: harness.Features{
			harness.ChildCheckins: "", harness.MainCheckins: "", harness.RowOnScreen: "", harness.CardOnScreen: "", harness.NeedsInput: "",
			harness.StatusFiles: "", harness.StepTables: "", harness.TodoSteps: "", harness.Steer: "", harness.Stop: "subagents",
			harness.Asides: "with its mod", harness.StopAtOnce: "subagents, with its mod",
		},
		Decode:     decode,
		Bridge:     newModSession,
		OneBridge:  true,
		Launch:     launch,
		Tidy:       tidy,
		Follow:     follow,
		StatusLine: readStatusLine,
		ReadChain:  readChain,

		HasStepTables: hasStepTables,
	}
}

func configDir(env harness.Env) string {
	return cmp.Or(env.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(env.UserHome(), ".claude"))
}
