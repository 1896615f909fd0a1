// Package codex is the adapter for Codex. What it relies on was observed in
// version 0.177.3. Hook payloads are documented; transcripts are not, so
// whatever they lack only lowers the detail.
package codex

import (
	"cmp"
	"path/filepath"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const name = "codex"

// Adapter returns the adapter.
func Adapter() harness.Adapter {
	return harness.Adapter{
		Name: name, Setup: Setup,
		Phases: map[meanwhile.Phase]harness.Sight{
			meanwhile.PhaseStarting:         harness.Seen,
			meanwhile.PhaseWaitingModel:     harness.Seen,
			meanwhile.PhaseTool:             harness.Seen,
			meanwhile.PhasePreparing:        harness.Seen,
			meanwhile.PhaseRetrying:         harness.Inferred,
			meanwhile.PhaseCompacting:       harness.Seen,
			meanwhile.PhaseWaitingSubagents: harness.Seen,
			meanwhile.PhaseWorking:          harness.Seen,
		},
		Features: harness.Features{
			harness.ChildCheckins: "", harness.MainCheckins: "", harness.RowOnScreen: "opt-in",
			harness.NeedsInput: "until the call returns", harness.StatusFiles: "", harness.TodoSteps: "", harness.Steer: "",
		},
		// Codex keeps MCP tools out of the model's sight until it searches for
		// them, which would cost a request for each check-in.

		Decode:          decode,
		Launch:          launch,
		Follow:          follow,
		StatusLine:      readStatusLine,
		ServeStatusLine: serveStatusLine,
	}
}

func configDir(env harness.Env) string {
	return cmp.Or(env.Getenv("CODEX_HOME"), filepath.Join(env.UserHome(), ".codex"))
}
