package meanwhile

import "time"

// Signal is a fact that meanwhile observed and that may deserve a look. It is
// never a verdict, and lasts as long as its cause.
type Signal struct {
	Code SignalCode `json:"code"`
	// Since is when the signal was raised, except for SignalRepeating, where
	// it is when the repetition began.
	Since time.Time `json:"since"`

	// For SignalLongTool. Programs holds names, never arguments.
	Tool          string       `json:"tool,omitempty"`
	Process       ProcessState `json:"process,omitempty"`
	InactiveSince time.Time    `json:"inactiveSince,omitzero"`
	Programs      []string     `json:"programs,omitempty"`
	// About is the call's. Cause is empty unless it is certain, and Port is for CauseListening.
	About string `json:"about,omitempty"`
	Cause Cause  `json:"cause,omitempty"`
	Port  int    `json:"port,omitempty"`
	// OutputAt is when the call last wrote, if it was seen to. LastLine is for DetailFull, and only live.
	OutputAt time.Time `json:"outputAt,omitzero"`
	LastLine string    `json:"lastLine,omitempty"`

	// With is the other agent, for SignalSharedFile and CauseLock, and WithLabel its task or else its name.
	With      string `json:"with,omitempty"`
	WithLabel string `json:"withLabel,omitempty"`
	// File, for SignalSharedFile, is the first that both changed.
	File string `json:"file,omitempty"`
	// CostUSD is for SignalSpend.
	CostUSD float64 `json:"costUsd,omitempty"`

	// Count is files for SignalManyFiles and SignalSharedFile, rounds for SignalRepeating, calls for SignalFailing and
	// requests for a check-in for SignalUnanswered. Calls is the length of one round.
	Count int `json:"count,omitempty"`
	Calls int `json:"calls,omitempty"`
}

// SignalCode names a [Signal].
type SignalCode string

// The signal codes.
const (
	SignalLongTool          SignalCode = "long-tool"
	SignalLongModelWait     SignalCode = "long-model-wait"
	SignalRepeating         SignalCode = "repeating"
	SignalFailing           SignalCode = "failing"
	SignalUnanswered        SignalCode = "unanswered"
	SignalEndedAfterCheckin SignalCode = "ended-after-checkin"
	SignalManyFiles         SignalCode = "many-files"
	SignalSharedFile        SignalCode = "shared-file"
	SignalSpend             SignalCode = "spend"
)

// Cause is what the processes of a long call wait on.
type Cause string

// The causes.
const (
	CauseInput     Cause = "input"
	CauseNetwork   Cause = "network"
	CauseListening Cause = "listening"
	CauseSleep     Cause = "sleep"
	CauseLock      Cause = "lock"
)

// ProcessState is what the local processes of a long tool call are doing.
type ProcessState string

// The process states.
const (
	ProcessBusy     ProcessState = "busy"
	ProcessInactive ProcessState = "inactive"
	// ProcessIdle is ProcessInactive for a background command that its agent does not wait for, such as a server.
	ProcessIdle    ProcessState = "idle"
	ProcessUnknown ProcessState = "unknown"
)
