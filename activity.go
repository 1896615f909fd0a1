package meanwhile

import "time"

// Activity is what a running agent is doing or waiting for.
type Activity struct {
	Phase Phase `json:"phase"`
	// Since is when the phase began. meanwhile moves it after the machine has
	// slept or the wall clock was set, so that now minus Since stays the
	// awake time spent in the phase.
	Since time.Time `json:"since"`
	// Inferred marks a phase that was deduced, not seen.
	Inferred bool `json:"inferred,omitempty"`

	// Tool, for PhaseTool and PhaseWaitingBackground, is the oldest call that runs.
	Tool string `json:"tool,omitempty"`

	// About is what that call is for.
	About string `json:"about,omitempty"`

	// LimitResetsAt, while a request is out or being retried, is when a rate limit that has been reached is reset.
	LimitResetsAt time.Time `json:"limitResetsAt,omitzero"`

	// For PhaseRetrying. RetryAt is when the next attempt is expected; without
	// it, that is RetryDelayMs after Since.
	Attempt      int         `json:"attempt,omitempty"`
	RetryDelayMs int64       `json:"retryDelayMs,omitempty"`
	RetryAt      time.Time   `json:"retryAt,omitzero"`
	Error        *RetryError `json:"error,omitempty"`

	// Reason, for PhaseCompacting, is manual, threshold, overflow or auto.
	Reason string `json:"reason,omitempty"`
	// Mode, for PhaseWorking, is plan, goal or empty.
	Mode string `json:"mode,omitempty"`

	// For PhaseWaitingSubagents. Agents holds the first eight running direct
	// children in start order; SubagentCount counts them all.
	SubagentCount int        `json:"subagentCount,omitempty"`
	Agents        []Subagent `json:"agents,omitempty"`
}

// Phase names a quiet interval.
type Phase string

// The phases.
const (
	PhaseStarting         Phase = "starting"
	PhaseWaitingModel     Phase = "waiting-model"
	PhaseThinking         Phase = "thinking"
	PhaseTool             Phase = "tool"
	PhasePreparing        Phase = "preparing"
	PhaseRetrying         Phase = "retrying"
	PhaseCompacting       Phase = "compacting"
	PhaseRecovering       Phase = "recovering"
	PhaseWaitingSubagents Phase = "waiting-subagents"
	// PhaseWaitingBackground is a subagent that has ended its turn to wait for a call of its own in the background.
	PhaseWaitingBackground Phase = "waiting-background"
	PhaseWorking           Phase = "working" // the fallback when no other is known
)

// Subagent is a child as its parent's row shows it.
type Subagent struct {
	ID    string `json:"id,omitempty"`
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// LastPhase is PhaseThinking, PhaseTool, PhaseWaitingSubagents,
	// PhaseWaitingBackground or, for all else, PhaseWaitingModel.
	LastPhase    Phase  `json:"lastPhase,omitempty"`
	LastToolName string `json:"lastToolName,omitempty"`
	// NeedsInput says that it, or an agent under it, waits for the user.
	NeedsInput bool `json:"needsInput,omitempty"`
}
