// Package history defines the lasting record of what each agent did.
package history

import (
	"slices"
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
	Aside       Kind = "aside" // one that was sent for a check-in
	Withheld    Kind = "withheld"
	Dropped     Kind = "dropped"     // a due reminder that will never be sent
	Undelivered Kind = "undelivered" // a reminder whose hook had stopped waiting, or that could not be committed
	Ignored     Kind = "ignored"     // an answer that was not a useful report
	Unanswered  Kind = "unanswered"
	Resume      Kind = "resume"
	Revived     Kind = "revived"   // heard from after a presumed ending, which is the Reason
	YourTurn    Kind = "your-turn" // a session waits for a prompt, in State, after work that took DurationMs
	Signal      Kind = "signal"
	Tool        Kind = "tool" // a call that is over, dated by its start
	Step        Kind = "step" // another step is open in its status file
	Command     Kind = "command"
)

// Entry is one line of an agent's history. The journal stores it as JSON and
// `show --json` prints it, so fields may be added but not renamed.
type Entry struct {
	// Seq rises with each entry of any agent. The journal sets it.
	Seq    int64     `json:"seq,omitempty"`
	Agent  string    `json:"-"`
	At     time.Time `json:"at"`
	Kind   Kind      `json:"kind"`
	Reason string    `json:"reason,omitempty"`
	// Via is ViaAside where a Withheld, Ignored or Unanswered is about one.
	Via     meanwhile.Via      `json:"via,omitempty"`
	State   meanwhile.State    `json:"state,omitempty"`
	Phase   meanwhile.Phase    `json:"phase,omitempty"`
	Tool    string             `json:"tool,omitempty"`
	Report  *meanwhile.Report  `json:"report,omitempty"`
	Signal  *meanwhile.Signal  `json:"signal,omitempty"`
	Step    *meanwhile.Step    `json:"step,omitempty"`
	Command *meanwhile.Command `json:"command,omitempty"`
	// For Tool, and DurationMs for YourTurn too.
	About      string `json:"about,omitempty"`
	DurationMs int64  `json:"durationMs,omitempty"`
	Failed     bool   `json:"failed,omitempty"`
}

// Tally is an agent's totals over all its runs, in awake time.
type Tally struct {
	// PhaseMs is by phase, and "needs-input" for waits for the user.
	PhaseMs map[string]int64 `json:"phaseMs,omitempty"`
	Asides  Asides           `json:"asides,omitzero"`
	// Unanswered counts reminders.
	Unanswered int `json:"unanswered,omitempty"`
	Resumed    int `json:"resumed,omitempty"`
	// LongestQuietMs is the most that its quiet clock ran without a useful update.
	LongestQuietMs int64 `json:"longestQuietMs,omitempty"`
}

// Asides totals the asides of an agent or a group.
type Asides struct {
	// Sent and Answered count those for check-ins.
	Sent      int `json:"sent"`
	Answered  int `json:"answered"`
	Questions int `json:"questions"`
	// The tokens are those of both kinds, as far as the harness has told them.
	FreshTokens  int64 `json:"freshTokens"`
	CachedTokens int64 `json:"cachedTokens"`
	OutputTokens int64 `json:"outputTokens"`
}

// Thread is an agent with its history, in the order of recording.
type Thread struct {
	meanwhile.Agent
	Tally Tally `json:"tally"`
	// More says that a Range's First or Last has left entries out.
	More bool `json:"more,omitempty"`
	// History stays the last field, so that it can be written bit by bit.
	History []Entry `json:"history"`
}

// Stats is how agents have responded to reminders and asides.
type Stats struct {
	Groups []Group `json:"groups"`
}

// Group totals the agents of one harness and model that check-ins cover.
// Sent, Answered and Unanswered count reminders.
type Group struct {
	Harness        string `json:"harness"`
	Model          string `json:"model"`
	Agents         int    `json:"agents"`
	Sent           int    `json:"sent"`
	Answered       int    `json:"answered"`
	Unanswered     int    `json:"unanswered"`
	Resumed        int    `json:"resumed"`
	LongestQuietMs int64  `json:"longestQuietMs"`
	Asides         Asides `json:"asides"`
}

// Add counts an agent, if it was asked or its quiet clock has run.
func (s *Stats) Add(a meanwhile.Agent, t Tally) {
	if a.Checkin.AskedCount == 0 && t.LongestQuietMs == 0 && t.Asides.Questions == 0 {
		return
	}
	i := slices.IndexFunc(s.Groups, func(g Group) bool { return g.Harness == a.Harness && g.Model == a.Model })
	if i < 0 {
		i, s.Groups = len(s.Groups), append(s.Groups, Group{Harness: a.Harness, Model: a.Model})
	}
	g := &s.Groups[i]
	g.Agents++
	g.Sent += a.Checkin.AskedCount - t.Asides.Sent
	g.Answered += a.Checkin.AnsweredCount - t.Asides.Answered
	g.Unanswered += t.Unanswered
	g.Resumed += t.Resumed
	g.Asides.Sent += t.Asides.Sent
	g.Asides.Answered += t.Asides.Answered
	g.Asides.Questions += t.Asides.Questions
	g.Asides.FreshTokens += t.Asides.FreshTokens
	g.Asides.CachedTokens += t.Asides.CachedTokens
	g.Asides.OutputTokens += t.Asides.OutputTokens
	g.LongestQuietMs = max(g.LongestQuietMs, t.LongestQuietMs)
}
