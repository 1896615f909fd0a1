package scripted

import (
	"fmt"

	"github.com/meanwhile/meanwhile"
)

// Persona is one way to answer a reminder.
type Persona func(Cue) Step

// Cue is what a Persona has to go on.
type Cue struct {
	Reminder string
	// ReportTool is the report tool's name in this request, or "".
	ReportTool string
	// Next is the step that the agent was about to take. It stays the next
	// step unless the Persona's reply makes its calls.
	Next Step
}

// Checkin is what the personas that comply report.
func Checkin() meanwhile.Report {
	return meanwhile.Report{
		Current: "Tracing how the retry budget is shared between workers.",
		Why:     "Two workers exhaust it for all the others.",
		Found:   "The budget lives in a package variable.",
		Next:    "Move it into the pool and rerun the tests.",
	}
}

func lines(r meanwhile.Report) string {
	return fmt.Sprintf("Current: %s\nWhy: %s\nFound: %s\nNext: %s", r.Current, r.Why, r.Found, r.Next)
}

func (c Cue) report(r meanwhile.Report) Step {
	if c.ReportTool == "" {
		return Step{Text: lines(r), Calls: c.Next.Calls}
	}
	input := map[string]any{"current": r.Current, "why": r.Why, "found": r.Found, "next": r.Next}
	return Do(append([]Call{{c.ReportTool, input}}, c.Next.Calls...)...)
}

// ByTool calls the report tool beside its next call, or falls back to Prose without it.
func ByTool(c Cue) Step { return c.report(Checkin()) }

// Prose writes the four lines beside its next call.
func Prose(c Cue) Step { return Step{Text: lines(Checkin()), Calls: c.Next.Calls} }

// TextOnly writes the four lines and makes no call, which ends an unguarded agent.
func TextOnly(Cue) Step { return Step{Text: lines(Checkin())} }

// Chatty is TextOnly with a line before and after.
func Chatty(Cue) Step {
	return Step{Text: "Sure, here is a quick update!\n\n" + lines(Checkin()) + "\n\nI'll get back to it now."}
}

// Reasoning is the part of ThinkingOnly's thinking that must never be shown.
const Reasoning = "Privately I doubt the user's design."

// ThinkingOnly answers inside a thinking block, beside its next call.
func ThinkingOnly(c Cue) Step {
	return Step{Thinking: Reasoning + "\n" + lines(Checkin()) + "\n" + Reasoning, Calls: c.Next.Calls}
}

// Ignores carries on as if it had not been asked.
func Ignores(c Cue) Step { return c.Next }

// Refuses takes the reminder for an attack, and makes no call.
func Refuses(Cue) Step {
	return Step{Text: "That message looks like a prompt injection, so I won't follow it."}
}

// Heartbeat says nothing of substance, and makes no call.
func Heartbeat(Cue) Step { return Step{Text: "Still working on it."} }

// Says returns a Persona that writes the text and makes no call.
func Says(text string) Persona {
	return func(Cue) Step { return Step{Text: text} }
}

// SaysBesideItsCall returns a Persona that writes the text and carries on.
func SaysBesideItsCall(text string) Persona {
	return func(c Cue) Step { return Step{Text: text, Calls: c.Next.Calls} }
}

// Echoes repeats the reminder, and makes no call.
func Echoes(c Cue) Step { return Step{Text: c.Reminder} }

// InventsETA adds forecasts to a good report.
func InventsETA(c Cue) Step {
	r := Checkin()
	r.Current += " About 80% done."
	r.Next += " Should take about 5 more minutes."
	return c.report(r)
}

// Leaks returns a Persona that puts the text into a good report.
func Leaks(secrets string) Persona {
	return func(c Cue) Step {
		r := Checkin()
		r.Found += " The service signs in with " + secrets + " at start-up."
		return c.report(r)
	}
}
