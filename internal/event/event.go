// Package event holds the event as it travels between meanwhile's own
// processes, and the step that makes one safe to send and to store.
package event

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// KindDescribe adds facts about an agent and changes nothing else. Harnesses
// that reveal a child's parent or label after its start need it.
const KindDescribe meanwhile.Kind = "describe"

// KindPoll fetches a waiting stop and changes nothing else. A harness that can
// abort an agent at any moment sends it on seeing one in a snapshot.
const KindPoll meanwhile.Kind = "poll"

// KindBackgroundEnd says that a command which a call left running has ended.
// Call is the id that Leaves gave it.
const KindBackgroundEnd meanwhile.Kind = "background-end"

// KindOutput says that the call Call has written, with its LastLine if that is known.
const KindOutput meanwhile.Kind = "output"

// MaxSize is the limit on one encoded event.
const MaxSize = 1 << 20

// Event is a public event plus what adapters and the hook know about it.
// Spool files hold it as JSON, so fields may be added but not renamed.
type Event struct {
	meanwhile.Event

	// Reading is what Prepare found in the text or the report fields.
	Reading *checkin.Reading `json:"reading,omitempty"`
	// Changed is what Prepare made of Files.
	Changed []File `json:"changed,omitempty"`
	Live
	// PIDStart and PIDSpace tell the process behind PID from any other with its number, as in proc.ID.
	PIDStart int64  `json:"pidStart,omitempty"`
	PIDSpace string `json:"pidSpace,omitempty"`

	// Copy tells apart the sendings of one event, as by a hook that is installed twice.
	Copy uint32 `json:"copy,omitempty"`
	// Late marks an event whose sender no longer waits: it brings no directive.
	Late bool `json:"late,omitempty"`
	// Inferred marks an event deduced from a harness's files or side effects.
	// It creates no agent, and yields to any direct event with a later At,
	// whether that comes before it or after.
	Inferred bool `json:"inferred,omitempty"`

	// Yields marks a direct event that travels apart from the agent's others. Like an
	// Inferred one it creates no agent, and yields to a direct event with a later At.
	Yields bool `json:"yields,omitempty"`

	// Title is the harness's for a session, which is its main agent's label.
	Title string `json:"title,omitempty"`
	// Repository and Terminal are for the fields of meanwhile.Agent.
	Repository string              `json:"repository,omitempty"`
	Terminal   *meanwhile.Terminal `json:"terminal,omitempty"`

	// Guess marks Parent and Background as a default that a better source
	// corrects.
	Guess bool `json:"guess,omitempty"`
	// ChildrenUnguarded, beside Mode, says that in this mode the harness overrides
	// a resume of the agent's children.
	ChildrenUnguarded bool `json:"childrenUnguarded,omitempty"`
	// TextOnly, on start, says that the agent lacks the report tool.
	TextOnly bool `json:"textOnly,omitempty"`
	// DefaultPolicy says that Policy is only what the settings give, and yields to one that a parent was given.
	DefaultPolicy bool `json:"defaultPolicy,omitempty"`
	// Adopts, on start, says that the agent takes over from an ended main agent
	// of its process, whose children work on under the new id.
	Adopts bool `json:"adopts,omitempty"`
	// TurnLimit is how many model calls the agent may make; zero is no limit.
	TurnLimit int `json:"turnLimit,omitempty"`

	// Asides says whether a bridge is there to make asides for the agent. It is
	// nil on a harness that has none. Beside it, StopsAtOnce holds only as long as it is repeated.
	Asides *bool `json:"asides,omitempty"`
	// Answer is for KindAsideEnd.
	Answer string `json:"answer,omitempty"`
	// NearCompaction, on boundary, says that the context has little room left.
	NearCompaction bool `json:"nearCompaction,omitempty"`

	// StopsAtOnce and Interrupt are for the fields of meanwhile.Agent.
	StopsAtOnce bool   `json:"stopsAtOnce,omitempty"`
	Interrupt   string `json:"interrupt,omitempty"`

	// Plan, on start, and Dispatch, on start or describe, decide the status file.
	Plan     *Plan     `json:"plan,omitempty"`
	Dispatch *Dispatch `json:"dispatch,omitempty"`
	// SomeSteps says that Steps is only a part of the todo list.
	SomeSteps bool `json:"someSteps,omitempty"`
	// StepLines and OnlyStepLines are what ReadStepLines found in the text.
	StepLines     []meanwhile.StepAction `json:"stepLines,omitempty"`
	OnlyStepLines bool                   `json:"onlyStepLines,omitempty"`
	// Noted, set by Prepare, says that a step came with a note of substance.
	Noted bool `json:"-"`

	// CostSoFar, on usage, says that CostUSD is the agent's whole cost and not an addition.
	CostSoFar bool `json:"costSoFar,omitempty"`
	// SessionCostUSD, on a main agent's usage, is the harness's figure for all of the session.
	SessionCostUSD float64 `json:"sessionCostUsd,omitempty"`
	// LimitResetsAt, on usage, is when a rate limit that the session has reached is reset.
	LimitResetsAt time.Time `json:"limitResetsAt,omitzero"`

	// Spawn, on tool-start, says that the call launches a subagent.
	Spawn *Spawn `json:"spawn,omitempty"`
	// Tie, on tool-start, tells the call's processes from others.
	Tie *Tie `json:"tie,omitempty"`
	// Waits, on tool-start, says that the call waits for the agent's background children.
	Waits bool `json:"waits,omitempty"`
	// Leaves, on tool-end, is the harness's id for a command that runs on in the background.
	Leaves string `json:"leaves,omitempty"`
	// RequestFollows says that a model request comes next whether or not an
	// event announces it.
	RequestFollows bool `json:"requestFollows,omitempty"`

	// Early, on boundary, says that more calls may start before the model-request that follows.
	Early bool `json:"early,omitempty"`
	// Awaits, on boundary, lists calls whose hooks the harness has not waited for, and
	// that it may have overtaken. It is held for them, for AwaitMs at most.
	Awaits  []string `json:"awaits,omitempty"`
	AwaitMs int64    `json:"awaitMs,omitempty"`
	// OwnCallsOnly, on boundary, says that the agent called nothing but meanwhile's tools.
	OwnCallsOnly bool `json:"ownCallsOnly,omitempty"`
	// Tentative, on finishing, says that this is the last moment for a resume,
	// though a call may yet follow the text and make that needless.
	Tentative bool `json:"tentative,omitempty"`
	// Guarded, on finishing, says that the sender's Guard calls for a resume.
	// If the event is Late as well, the sender has resumed the agent by itself.
	Guarded bool `json:"guarded,omitempty"`
	// Undelivered is for the event of that kind.
	Undelivered Undelivered `json:"undelivered,omitzero"`
	// Then, on finishing and undelivered, is idle or end: what follows unless the agent is
	// resumed. On start, idle says that a session opens with no turn yet.
	Then meanwhile.Kind `json:"then,omitempty"`
	// Pending, beside Then, says that another hook may yet send the agent back,
	// and that an end or an idle will follow once the harness shows otherwise.
	// Without it, Then is presumed at once.
	Pending bool `json:"pending,omitempty"`
	// StillRunning, on finishing, is the harness's own list of background commands,
	// by the ids that Leaves gave them. Nil says that it gives none.
	StillRunning []string `json:"stillRunning,omitzero"`
	// Exit, on end, says that the whole session closed, background children included.
	Exit bool `json:"exit,omitempty"`
}

// Spawn describes the subagent that a tool call is about to start.
type Spawn struct {
	Name     string    `json:"name"`
	Label    string    `json:"label,omitempty"`
	Dispatch *Dispatch `json:"dispatch,omitempty"`
	// Doubt is the core's mark on a call whose child may have been matched with another.
	Doubt bool `json:"doubt,omitempty"`
}

// New returns an event with only the required fields.
func New(agent string, kind meanwhile.Kind) Event {
	return Event{Event: meanwhile.Event{Agent: agent, Kind: kind}}
}

// Known reports whether this release acts on the event's kind.
func (e *Event) Known() bool {
	switch e.Kind {
	case meanwhile.KindStart, meanwhile.KindModelRequest, meanwhile.KindThinking, meanwhile.KindText,
		meanwhile.KindToolStart, meanwhile.KindToolEnd, meanwhile.KindBoundary, meanwhile.KindReport,
		meanwhile.KindRetry, meanwhile.KindCompactStart, meanwhile.KindCompactEnd, meanwhile.KindRecover,
		meanwhile.KindInputNeeded, meanwhile.KindInputGiven, meanwhile.KindUsage, meanwhile.KindFinishing,
		meanwhile.KindStep, meanwhile.KindIdle, meanwhile.KindEnd, KindDescribe, KindPoll, KindUndelivered, KindBackgroundEnd,
		KindAsideStart, KindAsideEnd, KindOutput:
		return true
	}
	return false
}
