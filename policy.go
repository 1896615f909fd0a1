package meanwhile

// Policy is the settings that govern one agent. The zero Policy is the default.
type Policy struct {
	// CheckinsOff stops reminders and changes nothing else.
	CheckinsOff bool `json:"checkinsOff,omitempty"`
	// CheckinAfterMs is how long an agent may be quiet before a reminder is
	// due: three minutes when zero, and one second at least.
	CheckinAfterMs int64 `json:"checkinAfterMs,omitempty"`
	// Scope is ScopeSubagents when empty.
	Scope Scope `json:"scope,omitempty"`
	// LongToolMs is how long a tool call or a model request may take before
	// it raises a signal: three minutes when zero, and one second at least.
	LongToolMs int64 `json:"longToolMs,omitempty"`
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
