// Package history defines the lasting record of what each agent did.
package history

import (
	"time"

	"github.com/meanwhile/meanwhile"
)

// Kind says what an Entry records.
type Kind string

// The kinds of entry.
const (
	Start       Kind = "start"
	State       Kind = "state" // a change of state or phase
	Report      Kind = "report"
	Remind      Kind = "remind"
	Withheld    Kind = "withheld"
	Dropped     Kind = "dropped"     // a due reminder that will never be sent
	Undelivered Kind = "undelivered" // a reminder whose hook had stopped waiting
	Ignored     Kind = "ignored"     // an answer that was not a useful report
	Unanswered  Kind = "unanswered"
	Resume      Kind = "resume"
	Signal      Kind = "signal"
	Tool        Kind = "tool" // a call that is over, dated by its start
	Step        Kind = "step" // another step is open in its status file
	Command     Kind = "command"
)

// Entry is one line of an agent's history. The journal stores it as JSON and
// `show --json` prints it, so fields may be added but not renamed.
type Entry struct {
	Agent   string             `json:"-"`
	At      time.Time          `json:"at"`
	Kind    Kind               `json:"kind"`
	Reason  string             `json:"reason,omitempty"`
	State   meanwhile.State    `json:"state,omitempty"`
	Phase   meanwhile.Phase    `json:"phase,omitempty"`
	Tool    string             `json:"tool,omitempty"`
	Report  *meanwhile.Report  `json:"report,omitempty"`
	Signal  *meanwhile.Signal  `json:"signal,omitempty"`
	Step    *meanwhile.Step    `json:"step,omitempty"`
	Command *meanwhile.Command `json:"command,omitempty"`
	// For Tool.
	DurationMs int64 `json:"durationMs,omitempty"`
	Failed     bool  `json:"failed,omitempty"`
}

// Tally is an agent's totals over all its runs, in awake time.
type Tally struct {
	// PhaseMs is by phase, and "needs-input" for waits for the user.
	PhaseMs    map[string]int64 `json:"phaseMs,omitempty"`
	Unanswered int              `json:"unanswered,omitempty"`
	Resumed    int              `json:"resumed,omitempty"`
	// LongestQuietMs is the most that its quiet clock ran without a useful update.
	LongestQuietMs int64 `json:"longestQuietMs,omitempty"`
}

// Thread is an agent with its history, oldest first.
type Thread struct {
	meanwhile.Agent
	History []Entry `json:"history"`
}
