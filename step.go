package meanwhile

// Step is a row of an agent's status file.
type Step struct {
	Number int    `json:"number,omitempty"`
	ID     string `json:"id"`
	Name   string `json:"name,omitempty"`
	// Status is spelled as in the file: PENDING, IN_PROGRESS, COMPLETE and so on.
	Status string `json:"status,omitempty"`
}

// StepAction is a verb of `meanwhile steps` with its arguments.
type StepAction struct {
	// Verb is begin, sub, skip, fail, block, output, decide or done.
	Verb string `json:"verb"`

	Step     string `json:"step,omitempty"`     // begin, skip: an id or a number
	Note     string `json:"note,omitempty"`     // begin (for the previous step), done
	Name     string `json:"name,omitempty"`     // sub
	File     string `json:"file,omitempty"`     // output
	Status   string `json:"status,omitempty"`   // sub, output
	Detail   string `json:"detail,omitempty"`   // sub, output
	Reason   string `json:"reason,omitempty"`   // skip, block
	Error    string `json:"error,omitempty"`    // fail
	Recovery string `json:"recovery,omitempty"` // fail
	Retry    bool   `json:"retry,omitempty"`    // fail
	Decision string `json:"decision,omitempty"` // decide
	Why      string `json:"why,omitempty"`      // decide
}

// StepsMode says which agents get a status file.
type StepsMode string

// The modes.
const (
	// StepsAuto covers agents with a step table, and all subagents when a feature is set.
	StepsAuto StepsMode = "auto"
	StepsOn   StepsMode = "on"
	StepsOff  StepsMode = "off"
)
