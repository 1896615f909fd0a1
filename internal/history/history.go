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
)

// Entry is one line of an agent's history. The journal stores it as JSON and
// `show --json` prints it, so fields may be added but not renamed.
type Entry struct {
	Agent  string            `json:"-"`
	At     time.Time         `json:"at"`
	Kind   Kind              `json:"kind"`
	Reason string            `json:"reason,omitempty"`
	State  meanwhile.State   `json:"state,omitempty"`
	Phase  meanwhile.Phase   `json:"phase,omitempty"`
	Tool   string            `json:"tool,omitempty"`
	Report *meanwhile.Report `json:"report,omitempty"`
	Signal *meanwhile.Signal `json:"signal,omitempty"`
}

// Thread is an agent with its history, oldest first.
type Thread struct {
	meanwhile.Agent
	History []Entry `json:"history"`
}
