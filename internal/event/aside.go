package event

import "github.com/meanwhile/meanwhile"

// An aside's way: the core shows it as due in a snapshot, a bridge fetches it
// with KindAsideStart and has its harness make the request, and KindAsideEnd
// brings what came of that. Both are Inferred, since they are no word of the agent's.
const (
	// KindAsideStart brings DirectiveAside or DirectiveQuestion, if one is due
	// for an agent that runs under the event's PID. Its Call names the aside.
	KindAsideStart meanwhile.Kind = "aside-start"
	// KindAsideEnd has that Call, the tokens, and a Reading, an Answer or else the Reason for neither.
	KindAsideEnd meanwhile.Kind = "aside-end"

	// DirectiveAside asks for a check-in on the side.
	DirectiveAside meanwhile.DirectiveKind = "aside"
	// DirectiveQuestion puts a person's question on the side.
	DirectiveQuestion meanwhile.DirectiveKind = "question"
)

// AnswerLimit is the most characters that are kept of an answer to a question.
const AnswerLimit = 1200
