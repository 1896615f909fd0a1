package view

import (
	"fmt"

	"github.com/meanwhile/meanwhile"
)

// Command is how a person's command stands, such as "steer delivered 5s ago: …".
func (v View) Command(c meanwhile.Command) string {
	text := v.commandState(c)
	if c.Text != "" {
		text = v.labelled(text, clean(c.Text))
	}
	return text
}

func (v View) commandState(c meanwhile.Command) string {
	if IsQuestion(c) {
		return v.questionState(c)
	}
	at := c.SettledAt
	if at.IsZero() {
		at = c.RequestedAt
	}
	ago := v.ago(at)
	var text string
	switch kind := cleanName(string(c.Kind)); c.State {
	case meanwhile.CommandRequested:
		text = v.say("command.requested", "kind", kind, "ago", ago)
	case meanwhile.CommandDelivered:
		text = v.say("command.delivered", "kind", kind, "ago", ago)
	case meanwhile.CommandExpired:
		text = v.say("command.expired", "kind", kind, "ago", ago)
	default:
		text = Join(kind, cleanName(string(c.State)))
	}
	if c.Reason != "" {
		text = v.bracketed(text, v.whyWithheld(c.Reason))
	}
	return text
}

// Answer is a question with its answer, on one line.
func (v View) Answer(a meanwhile.Agent, c meanwhile.Command) string {
	return fmt.Sprintf("%s, asked “%s”: %s", v.Title(a), clean(c.Text), cleanAnswer(c.Answer))
}

// Requested answers the person who has just given a command, with what it
// waits for. Like the commands' other messages, it is in English.
func (v View) Requested(a meanwhile.Agent, kind meanwhile.CommandKind) string {
	text := fmt.Sprintf("%s requested for %s.", kind, v.Title(a))
	if kind == meanwhile.CommandStop && a.StopsAtOnce {
		return text + " Its harness is told to abort it now."
	}
	if kind == meanwhile.CommandAsk && a.Checkin.Aside != "" {
		return text + " It is asked on the side, and its work goes on."
	}
	cause := "its next tool call to end"
	switch act := a.Activity; {
	case act == nil:
		cause = "you to answer its prompt"
	case act.Phase == meanwhile.PhaseTool:
		cause = fmt.Sprintf("%s, running %s", v.callName(act.Tool, act.About), v.Duration(v.Now.Sub(act.Since)))
	case act.Phase == meanwhile.PhaseWaitingBackground:
		cause = "its background command, running " + v.Duration(v.Now.Sub(act.Since))
	case act.Phase == meanwhile.PhaseWaitingSubagents:
		cause = "its subagents, running " + v.Duration(v.Now.Sub(act.Since))
	}
	text += " It waits for " + cause + "."
	if kind == meanwhile.CommandStop && a.Interrupt != "" {
		text += " To interrupt now: " + clean(a.Interrupt) + "."
	}
	return text
}
