package meanwhile

// Policy is the settings that govern one agent. The zero Policy is the default.
type Policy struct {
	// CheckinsOff stops reminders and asides, and changes nothing else.
	CheckinsOff bool `json:"checkinsOff,omitempty"`
	// CheckinAfterMs is how long an agent may be quiet before a reminder is
	// due: three minutes when zero, and one second at least.
	CheckinAfterMs int64 `json:"checkinAfterMs,omitempty"`
	// Scope is ScopeSubagents when empty.
	Scope Scope `json:"scope,omitempty"`
	// Via is ViaAuto when empty.
	Via Via `json:"via,omitempty"`
	// LongToolMs is how long a tool call or a model request may take before
	// it raises a signal: three minutes when zero, and one second at least.
	LongToolMs int64 `json:"longToolMs,omitempty"`
	// ManyFiles is how many files one run or turn may change before that raises a signal: 15 when zero.
	ManyFiles int `json:"manyFiles,omitempty"`
	// SpendUSD is the same for what one subagent costs: 5 when zero.
	SpendUSD float64 `json:"spendUsd,omitempty"`
	// Detail, when empty, is the user's setting, or DetailStandard under a Supervisor.
	Detail Detail `json:"detail,omitempty"`
	// Steps is StepsAuto when empty. A status file needs the agent's project.
	Steps StepsMode `json:"steps,omitempty"`
	// Feature names the folder under .claude/specs that holds status files.
	Feature string `json:"feature,omitempty"`
}

// Scope says which agents are asked for check-ins.
type Scope string

// The scopes.
const (
	ScopeSubagents Scope = "subagents"
	ScopeAll       Scope = "all" // main agents too; their visible text counts as a report
)

// Via is the way in which an agent is asked for a check-in. A reminder goes
// into its conversation. An aside is one extra request by its harness, which
// the agent never sees.
type Via string

// The ways.
const (
	ViaAuto     Via = "auto" // a reminder, or an aside where that would not do
	ViaReminder Via = "reminder"
	ViaAside    Via = "aside" // where the harness has no asides, the agent is not asked
)

// Detail is how much is kept and shown of an agent's work.
type Detail string

// The levels of detail. What is live is never written to disk or sent off the machine.
const (
	DetailMinimal Detail = "minimal" // no description, path, branch or words
	// DetailStandard adds what a call is about, changed paths and the branch; and, live, the agent's latest words.
	DetailStandard Detail = "standard"
	// DetailFull adds, live, a long call's last line and the command that a permission prompt asks about.
	DetailFull Detail = "full"
)
