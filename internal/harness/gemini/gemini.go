// Package gemini is the adapter for Gemini CLI. What it relies on was observed
// in version 0.72.0.
//
// Hooks name neither the agent nor the tool call that they are about. The
// transcripts do, and are written before the hook runs, so each hook is matched
// against them. Where more than one agent fits, nothing is said.
package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const name = "gemini"

// The harness's own tools.
const (
	spawnTool  = "invoke_agent"
	finishTool = "complete_task"
	shellTool  = "run_shell_command"
	topicTool  = "update_topic"
	todoTool   = "write_todos"
)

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
			meanwhile.PhaseRecovering:       harness.Inferred,
			meanwhile.PhaseWaitingSubagents: harness.Seen,
			meanwhile.PhaseWorking:          harness.Inferred,
		},
		Features: harness.Features{
			harness.MainCheckins: "by text", harness.NeedsInput: "", harness.StatusFiles: "",
			harness.StepTables: "if it asks for `Step:` lines", harness.TodoSteps: "with Gemini 2 models", harness.Steer: "", harness.Stop: "",
		},
		// An extension cannot allow its own tool, so each call would ask the user.
		Decode: decode,
		Follow: follow,
	}
}

func configDir(env harness.Env) string {
	return filepath.Join(cmp.Or(env.Getenv("GEMINI_CLI_HOME"), env.UserHome()), ".gemini")
}
