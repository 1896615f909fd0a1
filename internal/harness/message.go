package harness

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// maxText is how much of one piece of text is searched for a check-in.
const maxText = 64 << 10

// Clip drops the whole lines of text past maxText: a secret cut in two would
// no longer be recognised. What is left is marked as too long to be a bare reply.
func Clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return text[:strings.LastIndexByte(text[:maxText], '\n')+1] + checkin.ClipMark
}

// Message is the prose of one reply of a model's. Recent models turn what they
// write between calls into thinking, so that is searched too.
type Message struct{ Text, Thinking string }

// Blocks reads a list of blocks such as {"type":"text","text":"…"}.
func Blocks(content gjson.Result) Message {
	return Message{Paragraphs(content.Get(`#(type=="text")#.text`)), Paragraphs(content.Get(`#(type=="thinking")#.thinking`))}
}

// Paragraphs joins a list of strings.
func Paragraphs(list gjson.Result) string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.Str)
	}
	return strings.Join(texts, "\n\n")
}

// Said adds a message that does not end the agent, and reports whether it said anything.
func (b Builder) Said(id string, m Message) bool {
	var read event.Event
	b.read(&read, m)
	if read.Reading == nil && len(read.StepLines) == 0 {
		return false
	}
	e := b.Once(meanwhile.KindText, id)
	e.Reading, e.StepLines, e.Said = read.Reading, read.StepLines, read.Said
	return true
}

// Finishing adds the message on which the agent is about to end. The core decides whether it may.
func (b Builder) Finishing(id string, m Message) *event.Event {
	e := b.Once(meanwhile.KindFinishing, id)
	b.read(e, m)
	return e
}

// read gives e all that is kept of a message.
func (b Builder) read(e *event.Event, m Message) {
	if m == (Message{}) {
		return
	}
	text, thinking := Clip(m.Text), Clip(m.Thinking)
	reading := b.reader().Text(text)
	e.Said = event.LastWords(text, reading, b.reader().Scrubber)
	switch thought := b.reader().Thinking(thinking); {
	case reading.Verdict == "" && thought.Verdict != "":
		reading = thought
		reading.Bare = true // it is all that the agent would end on
	case reading.Report == nil && thought.Report != nil:
		reading.Verdict, reading.Report = thought.Verdict, thought.Report
	}
	if reading.Verdict != "" {
		e.Reading = &reading
	}
	thoughtSteps, _ := event.ReadStepLines(thinking)
	e.StepLines, e.OnlyStepLines = event.ReadStepLines(text)
	if len(e.StepLines) == 0 {
		e.StepLines = thoughtSteps
	}
}

func (b Builder) readReport(r meanwhile.Report) checkin.Reading {
	return b.reader().Fields(meanwhile.Report{Current: Clip(r.Current), Why: Clip(r.Why), Found: Clip(r.Found), Next: Clip(r.Next)})
}

// IsResume reports whether a prompt is meanwhile's own resume, which a harness may pass off as the user's.
func IsResume(prompt string) bool {
	return prompt == checkin.ResumeText || prompt == checkin.StepResumeText
}
