package harness

import (
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// maxText is how much of one piece of text is searched for a check-in.
const maxText = 64 << 10

// Clip drops the whole lines of text past maxText: a secret cut in two would
// no longer be recognised. What is left is still too long to be a bare reply.
func Clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return text[:strings.LastIndexByte(text[:maxText], '\n')+1] + strings.Repeat("\n\nThe text goes on.", 20)
}

// Events is those of one payload, in order.
type Events []event.Event

// Add returns a pointer to the added event, which is good until the next one.
func (list *Events) Add(e event.Event) *event.Event {
	*list = append(*list, e)
	return &(*list)[len(*list)-1]
}

// PresumedEnd returns an ending that only another agent's payload, or a file, tells of.
func PresumedEnd(agent string, outcome meanwhile.State) event.Event {
	e := event.New(agent, meanwhile.KindEnd)
	e.Outcome, e.Inferred = outcome, true
	return e
}

// ReadAnswer gives a finishing event what is kept of the agent's last message.
func ReadAnswer(e *event.Event, r checkin.Reader, text string) {
	text = Clip(text)
	reading := r.Text(text)
	e.Reading = &reading
	e.StepLines, e.OnlyStepLines = event.ReadStepLines(text)
}

// SessionStart decodes the hook that Claude Code and Codex both have. add
// appends an event about the hook's agent.
func SessionStart(p Object, child bool, add func(meanwhile.Kind) *event.Event) {
	if !child && p.Str("source") != "compact" {
		add(meanwhile.KindStart).Then = meanwhile.KindIdle
	}
}

// PreCompact is like SessionStart.
func PreCompact(p Object, child bool, add func(meanwhile.Kind) *event.Event) {
	trigger := p.Str("trigger")
	if trigger == "manual" && !child {
		// No prompt precedes /compact, and the last turn may have been interrupted.
		add(meanwhile.KindStart).Then = meanwhile.KindIdle
	}
	add(meanwhile.KindCompactStart).Reason = trigger
}
