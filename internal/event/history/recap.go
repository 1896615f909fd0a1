package history

import (
	"time"

	"github.com/meanwhile/meanwhile"
)

// Recap is what happened from Since to Until, from stored facts only.
type Recap struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// Sessions has those that wait for the user first, and then the latest to be active.
	Sessions []Session `json:"sessions"`
}

// Session is a main agent and its descendants within a Recap.
type Session struct {
	ID string `json:"id"`
	// Label is its title, or else its branch and folder.
	Label string `json:"label"`
	// Agent is the main agent as it stands, without what is only live.
	Agent meanwhile.Agent `json:"agent"`
	// Agents is those that were active: the main one, and then the others as they started.
	Agents []Member `json:"agents"`
	// Totals are stored without dates. WholeSession says that they reach back before Since.
	Totals       meanwhile.Totals `json:"totals"`
	WholeSession bool             `json:"wholeSession"`
	Time         Time             `json:"time"`
	// Calls is the longest groups of finished calls that took a second or more.
	Calls []Calls `json:"calls"`
}

// Member is one agent of a Session.
type Member struct {
	ID string `json:"id"`
	// Label is its task, or else its name.
	Label string                `json:"label"`
	State meanwhile.State       `json:"state"`
	Error *meanwhile.RetryError `json:"error,omitempty"`
	// Changes and CostUSD cover the agent's whole life.
	Changes *meanwhile.Changes `json:"changes,omitempty"`
	CostUSD float64            `json:"costUsd,omitempty"`
	// Checkins is the latest few that found something, and the last of all, oldest first.
	Checkins    []meanwhile.Report `json:"checkins,omitempty"`
	FailedSteps []meanwhile.Step   `json:"failedSteps,omitempty"`
}

// Time is where a session's time went. Agents that ran in parallel each count in full.
type Time struct {
	ModelMs int64 `json:"modelMs"`
	CallsMs int64 `json:"callsMs"`
	// WaitingMs is for the user: for an answer, or for the next prompt.
	WaitingMs int64 `json:"waitingMs"`
}

// Add counts the time of a key of Tally.PhaseMs.
func (t *Time) Add(phase string, ms int64) {
	switch phase {
	case string(meanwhile.PhaseWaitingSubagents): // they count it themselves
	case string(meanwhile.StateNeedsInput):
		t.WaitingMs += ms
	case string(meanwhile.PhaseTool), string(meanwhile.PhaseWaitingBackground):
		t.CallsMs += ms
	default:
		t.ModelMs += ms
	}
}

// Calls totals the calls that have the same tool and were about the same thing.
type Calls struct {
	Tool       string `json:"tool"`
	About      string `json:"about,omitempty"`
	Count      int    `json:"count"`
	Failed     int    `json:"failed,omitempty"`
	DurationMs int64  `json:"durationMs"`
}
