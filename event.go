package meanwhile

import "time"

// Kind says what an [Event] reports. Unknown kinds are ignored.
type Kind string

// The kinds of event.
const (
	KindStart        Kind = "start"         // an agent, or a new turn of one, begins
	KindModelRequest Kind = "model-request" // a request went to the model
	KindThinking     Kind = "thinking"      // reasoning began
	KindText         Kind = "text"          // prose, searched for a check-in and then dropped
	KindToolStart    Kind = "tool-start"
	KindToolEnd      Kind = "tool-end"
	KindBoundary     Kind = "boundary" // every tool has ended and a model call follows
	KindReport       Kind = "report"   // a check-in
	KindRetry        Kind = "retry"    // backing off after a failed request
	KindCompactStart Kind = "compact-start"
	KindCompactEnd   Kind = "compact-end"
	KindRecover      Kind = "recover" // re-running a silent reply
	KindInputNeeded  Kind = "input-needed"
	KindInputGiven   Kind = "input-given"
	KindStep         Kind = "step"      // a change to the agent's status file
	KindUsage        Kind = "usage"     // token counts of one model call
	KindFinishing    Kind = "finishing" // about to end, with the last text
	KindIdle         Kind = "idle"      // a main agent's turn is over
	KindEnd          Kind = "end"
)

// Event is one thing that happened to one agent. Only Agent and Kind are
// required, and any event may be an agent's first. It has no place for
// prompts, tool arguments or tool output.
type Event struct {
	Agent string `json:"agent"`
	Kind  Kind   `json:"kind"`
	// EventID makes delivery repeatable: a second event with the same Agent
	// and EventID changes nothing and brings nothing.
	EventID string `json:"eventId,omitempty"`
	// At is for history. Policy uses meanwhile's clock.
	At time.Time `json:"at,omitzero"`

	// For start.
	Name       string  `json:"name,omitempty"`
	Parent     string  `json:"parent,omitempty"`
	Label      string  `json:"label,omitempty"`
	Harness    string  `json:"harness,omitempty"`
	Project    string  `json:"project,omitempty"`
	Branch     string  `json:"branch,omitempty"`
	PID        int     `json:"pid,omitempty"`
	Background bool    `json:"background,omitempty"` // a child that does not block its parent
	Mode       string  `json:"mode,omitempty"`       // "plan" or "goal"
	Model      string  `json:"model,omitempty"`
	CanResume  *bool   `json:"canResume,omitempty"` // nil means true
	Policy     *Policy `json:"policy,omitempty"`    // nil means the parent's, else the defaults

	// Cannot, on start, gives the reason for each command that the harness
	// cannot carry out for this agent.
	Cannot map[CommandKind]string `json:"cannot,omitempty"`

	// Text, for text and finishing, is never stored. Its end is shown as the agent's latest words.
	Text string `json:"text,omitempty"`

	// For tool-start and tool-end. Digest is a keyed hash of the call's input
	// on tool-start and of its result on tool-end.
	Call   string `json:"call,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Digest string `json:"digest,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// About, for tool-start, says what the call is for, in words fit to show and to store.
	About string `json:"about,omitempty"`
	// For tool-end: the paths that the call changed, absolute or within the project, and its lines.
	Files   []string `json:"files,omitempty"`
	Added   int      `json:"added,omitempty"`
	Removed int      `json:"removed,omitempty"`

	// For boundary. Withhold is a reason not to remind here. Channel is how
	// the agent can answer a reminder; empty means either way. On start,
	// ChannelTool says that it has a tool for reporting steps.
	Withhold string  `json:"withhold,omitempty"`
	Channel  Channel `json:"channel,omitempty"`

	// For report.
	Current string `json:"current,omitempty"`
	Why     string `json:"why,omitempty"`
	Found   string `json:"found,omitempty"`
	Next    string `json:"next,omitempty"`

	// For retry. Error is also for an end that is a failure.
	Attempt      int         `json:"attempt,omitempty"`
	RetryDelayMs int64       `json:"retryDelayMs,omitempty"`
	Error        *RetryError `json:"error,omitempty"`

	// Reason is for compact-start, compact-end and input-needed.
	Reason string `json:"reason,omitempty"`

	// Steps is the agent's step table on start, and its whole todo list on step.
	Steps []Step `json:"steps,omitempty"`
	// Action is for step.
	Action *StepAction `json:"action,omitempty"`

	// For usage; added to the agent's totals. CachedTokens is the part of
	// InputTokens that was read from the provider's cache.
	InputTokens  int64   `json:"inputTokens,omitempty"`
	CachedTokens int64   `json:"cachedTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	CostUSD      float64 `json:"costUsd,omitempty"`

	// Outcome, for end, is StateDone (the default), StateFailed or StateCancelled.
	Outcome State `json:"outcome,omitempty"`
}

// Channel is the way an agent is asked to answer a reminder.
type Channel string

// The channels. The zero Channel prefers the tool and offers text as well.
const (
	ChannelTool Channel = "tool" // a call to the report tool
	ChannelText Channel = "text" // four labelled lines beside the next tool call
)

// RetryError is why a model request is being retried.
type RetryError struct {
	Code           string `json:"code,omitempty"`
	Message        string `json:"message,omitempty"`
	ProviderStatus int    `json:"providerStatus,omitempty"`
}

// DirectiveKind says what a harness should do with a [Directive].
type DirectiveKind string

// The kinds of directive.
const (
	// DirectiveRemind answers a boundary: append Text to the agent's history
	// before its next model call.
	DirectiveRemind DirectiveKind = "remind"
	// DirectiveResume answers finishing: do not end the agent; append Text
	// and call the model again.
	DirectiveResume DirectiveKind = "resume"
	// DirectiveSteer answers a boundary, and is passed on like a reminder. It
	// is a message from the user.
	DirectiveSteer DirectiveKind = "steer"
	// DirectiveStop answers a boundary: end the agent without another model call.
	DirectiveStop DirectiveKind = "stop"
	// DirectiveNote answers a start or a boundary, and is passed on like a
	// reminder. It tells the agent of its status file, or of a stopped child.
	DirectiveNote DirectiveKind = "note"
)

// Directive is something for the harness to pass on to the agent whose event brought it.
type Directive struct {
	Kind DirectiveKind `json:"kind"`
	Text string        `json:"text,omitempty"`
}

// Reply answers one event. Directives is never null, and usually empty.
type Reply struct {
	Directives []Directive `json:"directives"`
	Error      string      `json:"error,omitempty"`
}
