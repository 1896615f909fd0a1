package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Entry words one entry of a's history, without its time. It returns nothing
// for one that another entry says better. meanwhile's decisions are in
// English.
func (v View) Entry(a meanwhile.Agent, e history.Entry) []string {
	if e.Kind == history.Report && e.Report != nil {
		a.EndedAt = e.At // so that the card shows how far into the run it came
		return v.Card(a, *e.Report)
	}
	if c := e.Command; c != nil && c.Answer != "" {
		return v.AnswerLines(*c)
	}
	v.Now = e.At
	if c := e.Command; c != nil && IsQuestion(*c) {
		return v.questionEntry(*c)
	}
	if text := v.entryText(e); text != "" {
		return wrap(text, v.room(), 3)
	}
	return nil
}

func (v View) questionEntry(c meanwhile.Command) []string {
	text := "question " + cleanName(string(c.State))
	switch {
	case c.State == meanwhile.CommandRequested:
		text = Join("question", clean(c.Text))
	case c.State == meanwhile.CommandExpired:
		text = v.because("question not answered", c.Reason, v.whyUnanswered(c.Reason))
	case c.State == meanwhile.CommandDelivered && !v.Codes:
		return nil
	}
	return wrap(text, v.room(), math.MaxInt)
}

// because adds a reason to text: its code if the view has those, and else its words.
func (v View) because(text, code, words string) string {
	if v.Codes {
		words = cleanName(code)
	}
	if words == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, words)
}

func (v View) entryText(e history.Entry) string {
	switch reason := cleanName(e.Reason); {
	case e.Kind == history.Start:
		return "started"
	case e.Kind == history.State:
		return v.stateText(e)
	case e.Kind == history.YourTurn:
		return Join(v.say("your-turn"), "after "+v.span(e.DurationMs))
	case e.Kind == history.Tool:
		text := Join(pastCall(e.Tool, e.About), v.span(e.DurationMs))
		if e.Failed {
			return Join(text, v.say("state.failed"))
		}
		return text
	case e.Kind == history.Remind:
		return v.because("reminder sent", reason, "")
	case e.Kind == history.Aside:
		return v.because("aside sent", reason, "")
	case e.Kind == history.Withheld:
		return v.because(cmp.Or(cleanName(string(e.Via)), "reminder")+" withheld", reason, v.whyWithheld(reason))
	case e.Kind == history.Unanswered && e.Via == meanwhile.ViaAside:
		if reason == "no-checkin" {
			return v.because("aside unanswered", reason, "the reply was no check-in")
		}
		return v.because("aside unanswered", reason, v.whyUnanswered(reason))
	case e.Kind == history.Dropped:
		return v.because("check-in dropped", reason, "")
	case e.Kind == history.Undelivered && reason == "resume":
		return "not resumed after all: its harness was not told"
	case e.Kind == history.Undelivered:
		return v.because("reminder undelivered", reason, "")
	case e.Kind == history.Ignored:
		return v.because("answer not shown", reason, "")
	case e.Kind == history.Revived:
		return "heard from again, so not " + reason
	case e.Kind == history.Unanswered:
		return "reminder unanswered"
	case e.Kind == history.Resume:
		return "resumed: it was about to end on its reply to the reminder"
	case e.Signal != nil && e.Signal.Code != meanwhile.SignalUnanswered:
		return v.Signal(*e.Signal)
	case e.Step != nil:
		return Join(fmt.Sprintf("step %d", e.Step.Number), clean(cmp.Or(e.Step.Name, e.Step.ID)), cleanName(e.Step.Status))
	case e.Command != nil:
		text := fmt.Sprintf("%s %s", cleanName(string(e.Command.Kind)), cleanName(string(e.Command.State)))
		if e.Command.Reason != "" {
			return v.because(text, e.Command.Reason, v.whyWithheld(e.Command.Reason))
		}
		if e.Command.State == meanwhile.CommandRequested || e.Command.Kind == meanwhile.CommandStopCall {
			return Join(text, clean(e.Command.Text))
		}
		return text
	}
	return ""
}

func (v View) stateText(e history.Entry) string {
	switch {
	case e.State != meanwhile.StateRunning:
		return v.stateRow(meanwhile.Agent{State: e.State}).forms[0]
	case e.Phase == meanwhile.PhaseTool, e.Phase == meanwhile.PhasePreparing, e.Phase == meanwhile.PhaseStarting:
		return "" // a call has an entry of its own, and the rest is over at once
	}
	return v.Activity(meanwhile.Activity{Phase: e.Phase})
}

// span is a duration that may be well under a second.
func (v View) span(ms int64) string {
	if ms < 1000 {
		return fmt.Sprintf("%dms", ms)
	}
	return v.Duration(time.Duration(ms) * time.Millisecond)
}

// TimeByPhase says where an agent's time went, the longest part first.
func (v View) TimeByPhase(t history.Tally) []string {
	phases := slices.SortedFunc(maps.Keys(t.PhaseMs), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.PhaseMs[b], t.PhaseMs[a]), cmp.Compare(a, b))
	})
	lines := make([]string, len(phases))
	for i, phase := range phases {
		lines[i] = fmt.Sprintf("%7s  %s", v.span(t.PhaseMs[phase]), v.PhaseName(phase))
	}
	return lines
}

// PhaseName is a key of a Tally's PhaseMs in plain words, or as it is if the view has codes.
func (v View) PhaseName(phase string) string {
	if v.Codes {
		return cleanName(phase)
	}
	if phase == string(meanwhile.StateNeedsInput) {
		return "needs you"
	}
	return cleanName(strings.TrimPrefix(phase, "waiting-"))
}
