package meanwhile

import "time"

// SnapshotVersion is the Version of the snapshots that this release makes.
const SnapshotVersion = 1

// Snapshot is the agents at one moment, in the order in which they started.
// It holds start times and never text that ticks.
type Snapshot struct {
	Version int `json:"version"`
	// Revision rises only when something that a viewer draws has changed.
	Revision int64   `json:"revision"`
	Agents   []Agent `json:"agents"`
	// Hosts is set in a snapshot of a fleet, where ids are unique only within a host.
	Hosts []Host `json:"hosts,omitempty"`
}

// Host is one machine of a fleet.
type Host struct {
	Name   string    `json:"name"`
	SeenAt time.Time `json:"seenAt"`
	// Stale says that it has gone silent: its agents are as they were at SeenAt.
	Stale           bool `json:"stale,omitempty"`
	AcceptsCommands bool `json:"acceptsCommands,omitempty"`
}

// Agent is a main agent or a subagent.
type Agent struct {
	ID         string    `json:"id"`
	Parent     string    `json:"parent,omitempty"`
	Name       string    `json:"name"`
	Label      string    `json:"label,omitempty"`
	Harness    string    `json:"harness,omitempty"`
	Host       string    `json:"host,omitempty"`
	Project    string    `json:"project,omitempty"`
	Branch     string    `json:"branch,omitempty"`
	Model      string    `json:"model,omitempty"`
	Background bool      `json:"background,omitempty"`
	State      State     `json:"state"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	EndedAt    time.Time `json:"endedAt,omitzero"`
	// YourTurnSince is set while a main agent, idle or failed, waits for its user's next prompt.
	YourTurnSince time.Time `json:"yourTurnSince,omitzero"`
	// Error is why it failed, if its harness has said.
	Error *RetryError `json:"error,omitempty"`
	// Repository is the folder that the worktrees of its repository share.
	Repository string `json:"repository,omitempty"`
	// Terminal is where a main agent runs.
	Terminal *Terminal `json:"terminal,omitempty"`
	// StaleSince, in a fleet, is when its host was last heard, if that has gone silent.
	StaleSince time.Time `json:"staleSince,omitzero"`
	// Activity is set only in StateRunning, and Input only in StateNeedsInput.
	Activity *Activity `json:"activity,omitempty"`
	Input    *Input    `json:"input,omitempty"`
	Checkin  Checkin   `json:"checkin"`
	Signals  []Signal  `json:"signals,omitempty"`
	// BackgroundCalls is the calls whose commands run on after they returned, oldest first.
	BackgroundCalls []BackgroundCall `json:"backgroundCalls,omitempty"`

	// Commands is the latest few that a person has given it, oldest first.
	Commands []Command `json:"commands,omitempty"`
	// Asides says that it can be asked on the side, and so takes questions.
	Asides bool `json:"asides,omitempty"`
	// StopsAtOnce says that a stop waits for no boundary. Otherwise Interrupt
	// may say how to stop the agent sooner in its harness.
	StopsAtOnce bool   `json:"stopsAtOnce,omitempty"`
	Interrupt   string `json:"interrupt,omitempty"`

	// StatusFile is the path of the agent's status file, if it has one. Step is
	// the one that is open there, or that the run failed or is blocked on.
	StatusFile string `json:"statusFile,omitempty"`
	Step       *Step  `json:"step,omitempty"`
	StepCount  int    `json:"stepCount,omitempty"`

	// Said is the agent's latest visible words. They are no check-in, are never stored, and raise no Revision.
	Said    *Said    `json:"said,omitempty"`
	Changes *Changes `json:"changes,omitempty"`

	// InputTokens includes CachedTokens. CostUSD is the harness's own figure, and zero if it gives none.
	// These four, here and in Session, raise no Revision.
	InputTokens  int64   `json:"inputTokens,omitempty"`
	CachedTokens int64   `json:"cachedTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	CostUSD      float64 `json:"costUsd,omitempty"`
	// Session, for a main agent, totals it and all its descendants, ended ones included.
	Session Totals `json:"session,omitzero"`
}

// Terminal is where a session runs. All but PID is empty unless that is certainly a pane of tmux.
type Terminal struct {
	PID int `json:"pid"`
	// Place is the pane as a person knows it, such as "work:1.2", when the latest turn began.
	Place string `json:"place,omitempty"`
	// Socket is the server's. Pane is the pane's id there, and PanePID its first process.
	Socket  string `json:"socket,omitempty"`
	Pane    string `json:"pane,omitempty"`
	PanePID int    `json:"panePid,omitempty"`
}

// Said is the end of something that an agent said, scrubbed and cut.
type Said struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// Changes is what an agent has changed with its edit tools.
type Changes struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Recent is the latest few paths within the project, newest first.
	Recent []string `json:"recent,omitempty"`
}

// Totals is what a tree of agents has changed and used.
type Totals struct {
	Files   int `json:"files,omitempty"`
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`

	InputTokens  int64   `json:"inputTokens,omitempty"`
	CachedTokens int64   `json:"cachedTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	CostUSD      float64 `json:"costUsd,omitempty"`
}

// BackgroundCall is a call whose command runs beside its agent.
type BackgroundCall struct {
	Tool  string    `json:"tool,omitempty"`
	About string    `json:"about,omitempty"`
	Since time.Time `json:"since"`
}

// State is where an agent is in its life.
type State string

// The states.
const (
	StateRunning    State = "running"
	StateNeedsInput State = "needs-input"
	StateIdle       State = "idle"
	StateDone       State = "done"
	StateFailed     State = "failed"
	StateCancelled  State = "cancelled"
	StateLost       State = "lost" // its process went away without an end event
)

// Ended reports whether s is one of the endings. A new start leaves it, and so
// does any later event if the ending was only presumed.
func (s State) Ended() bool {
	return s == StateDone || s == StateFailed || s == StateCancelled || s == StateLost
}

// Input is a wait for the user.
type Input struct {
	Reason string    `json:"reason,omitempty"`
	Since  time.Time `json:"since"`
	// About is that of the call in question. Command is for DetailFull, and only live.
	About   string `json:"about,omitempty"`
	Command string `json:"command,omitempty"`
}

// Checkin is where an agent stands in the check-in cycle.
type Checkin struct {
	State CheckinState `json:"state"`
	// Reason says why a check-in was withheld.
	Reason string `json:"reason,omitempty"`
	// AskedAt is when the latest reminder or aside for a check-in left.
	AskedAt       time.Time `json:"askedAt,omitzero"`
	AskedCount    int       `json:"askedCount"`
	AnsweredCount int       `json:"answeredCount"`
	// Aside is set while one is under way, for a check-in or for a question.
	Aside AsideState `json:"aside,omitempty"`
	// Report is the latest useful one, asked for or volunteered.
	Report *Report `json:"report,omitempty"`
}

// AsideState is how far an aside has got.
type AsideState string

// The states of an aside.
const (
	AsideDue AsideState = "due" // its harness has yet to fetch it
	AsideOut AsideState = "out"
)

// CheckinState is a stage of the check-in cycle.
type CheckinState string

// The check-in states.
const (
	CheckinOff        CheckinState = "off"
	CheckinNotDue     CheckinState = "not-due"
	CheckinDue        CheckinState = "due"
	CheckinWithheld   CheckinState = "withheld"
	CheckinAsked      CheckinState = "asked"
	CheckinAnswered   CheckinState = "answered"
	CheckinUnanswered CheckinState = "unanswered"
	CheckinSuspended  CheckinState = "suspended"
)

// Report is a check-in in the agent's own words, scrubbed and cut to length.
type Report struct {
	Current string    `json:"current"`
	Why     string    `json:"why,omitempty"`
	Found   string    `json:"found,omitempty"`
	Next    string    `json:"next,omitempty"`
	At      time.Time `json:"at,omitzero"`
	// Via is ViaAside if it came that way, and otherwise empty.
	Via Via `json:"via,omitempty"`
}
