package meanwhile

import "time"

// Command is something that a person has asked of one agent. It leaves as a
// [Directive] at the agent's next boundary, or as an aside.
type Command struct {
	Kind  CommandKind  `json:"kind"`
	State CommandState `json:"state"`
	// Text is a steer's message or an ask's question, scrubbed and cut for display.
	Text string `json:"text,omitempty"`
	// Answer is the agent's to a question, scrubbed and cut.
	Answer string `json:"answer,omitempty"`
	// Reason says why it expired.
	Reason      string    `json:"reason,omitempty"`
	RequestedAt time.Time `json:"requestedAt"`
	// SettledAt is when it was delivered, answered or expired.
	SettledAt time.Time `json:"settledAt,omitzero"`
}

// CommandKind names a [Command].
type CommandKind string

// The kinds of command.
const (
	CommandAsk   CommandKind = "ask"
	CommandSteer CommandKind = "steer"
	CommandStop  CommandKind = "stop"
	// CommandStopCall is only ever in history: the processes of a call were ended.
	CommandStopCall CommandKind = "stop-call"
)

// CommandState is how far a [Command] has got. Delivered means handed to the
// harness: it does not say that the agent has read it, or has stopped.
type CommandState string

// The command states.
const (
	CommandRequested CommandState = "requested"
	CommandDelivered CommandState = "delivered"
	CommandAnswered  CommandState = "answered" // of a question
	CommandExpired   CommandState = "expired"
)
