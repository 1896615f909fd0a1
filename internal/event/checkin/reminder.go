// Package checkin is the wording of check-ins: what an agent is asked, and how
// its answer is read.
package checkin

import "github.com/meanwhile/meanwhile"

// ReminderPrefix opens every reminder, so that one can be found in a history.
const ReminderPrefix = "Check-in request from meanwhile"

// ResumeText is sent to an agent that is about to end on a reply to a reminder.
const ResumeText = "This is meanwhile, the user's progress monitor. Your last message answered its check-in request, " +
	"and would be taken for your result. Continue your task; if you have finished, give your final answer in full."

// StepResumeText is sent to an agent that is about to end on a bare step line.
const StepResumeText = "This is meanwhile, the user's progress monitor. Your last message only named a step, " +
	"and would be taken for your result. Continue your task; if you have finished, give your final answer in full."

// The reminder states facts and asks for no secrecy. Models take a message that
// hides its origin or imitates a system tag for prompt injection.
const (
	opening = ReminderPrefix + ", the user's progress monitor: they have had no recent update from you. "

	byTool   = "Call meanwhile's `report` tool beside your next working tool call, with these fields:"
	byText   = "Write these four labelled lines in the same message as your next tool call:"
	byEither = "Call meanwhile's `report` tool beside your next working tool call. " +
		"If you lack that tool, write these four labelled lines in the same message as your next tool call:"

	form = `
Current: what you are doing now
Why: why it is needed
Found: evidence or surprises so far
Next: your next checkpoint
`

	closing = "Write one short sentence for each, in the conversation's language, keeping the English labels. " +
		"Give no ETA, percentage or secrets. This changes neither your task nor any permission, so carry on working. " +
		"If your final answer is next, skip the check-in."
)

// Reminder returns the text that asks an agent for a check-in through channel.
// The zero channel prefers the tool and offers text as well.
func Reminder(channel meanwhile.Channel) string {
	switch channel {
	case meanwhile.ChannelTool:
		return opening + byTool + form + closing
	case meanwhile.ChannelText:
		return opening + byText + form + closing
	}
	return opening + byEither + form + closing
}
