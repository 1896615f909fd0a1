package view

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// IsQuestion reports whether c is an ask with a question. A host that shares no
// text withholds that, so it may show only in the outcome.
func IsQuestion(c meanwhile.Command) bool {
	return c.Kind == meanwhile.CommandAsk &&
		(c.Text != "" || c.State == meanwhile.CommandAnswered || slices.Contains([]string{"error", "tool-call", "empty", "timeout"}, c.Reason))
}

// LastAnswered returns the latest of a's questions that has an answer to show.
func LastAnswered(a meanwhile.Agent) (meanwhile.Command, bool) {
	for _, c := range slices.Backward(a.Commands) {
		if c.Answer != "" {
			return c, true
		}
	}
	return meanwhile.Command{}, false
}

// questionState does not tell requested from delivered: to the user both are a wait.
func (v View) questionState(c meanwhile.Command) string {
	switch c.State {
	case meanwhile.CommandAnswered:
		return v.say("question.answered", "ago", v.ago(c.SettledAt))
	case meanwhile.CommandExpired:
		return v.bracketed(v.say("question.unanswered"), v.whyUnanswered(c.Reason))
	}
	return v.say("question.waiting", "ago", v.ago(c.RequestedAt))
}

// AnswerParts is the wording of an answered question, for a page to lay out.
func (v View) AnswerParts(c meanwhile.Command) (question string, answer Field) {
	return clean(c.Text), Field{v.say("question.answer"), cleanAnswer(c.Answer)}
}

// AnswerLines is the answer to c, whole, or nothing if it has none.
func (v View) AnswerLines(c meanwhile.Command) []string { return v.answerLines(c, v.room()) }

func (v View) answerLines(c meanwhile.Command, room int) []string {
	if c.Answer == "" {
		return nil
	}
	return wrap(v.labelled(v.say("question.answer"), cleanAnswer(c.Answer)), room, math.MaxInt)
}

func cleanAnswer(s string) string { return cleanWithin(s, utf8.UTFMax*event.AnswerLimit) }

// whyUnanswered words the reason for which an aside brought nothing.
func (v View) whyUnanswered(reason string) string {
	switch reason {
	case "error":
		return v.say("why.error")
	case "tool-call":
		return v.say("why.tool-call")
	case "empty", "no-checkin":
		return v.say("why.empty")
	case "timeout":
		return v.say("why.timeout")
	case "no-aside":
		return v.say("why.no-aside")
	case "off":
		return v.say("why.off")
	case "restart":
		return v.say("why.restart")
	}
	return v.say("why.ended")
}

// whyWithheld leaves a reason that is a harness's own as it is.
func (v View) whyWithheld(reason string) string {
	switch reason {
	case "no-aside", "no-resume":
		return v.say("withheld.never")
	case "same-call", "cache-expired":
		return v.say("withheld.call")
	case "turn-limit":
		return v.say("withheld.turns")
	case "compaction-near":
		return v.say("withheld.context")
	case "message-queued", "harness-reminded":
		return v.say("withheld.message")
	}
	return cleanName(reason)
}
