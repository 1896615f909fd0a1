package web

import (
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

// fact is something that meanwhile knows of an agent.
type fact struct {
	// Kind is step, signal, evidence, checkin or command; notable for a signal
	// that deserves a look, and unknown for a long call that cannot be seen.
	Kind string `json:"kind"`
	// Code tells one signal from another while their texts tick, and is a command's state.
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
}

// card is a check-in or an answer: the agent's own words, under meanwhile's heading.
type card struct {
	At      int64   `json:"at"`
	Heading string  `json:"heading"`
	Fields  []field `json:"fields"`
}

type field struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

func facts(v view.View, a meanwhile.Agent, parts view.Parts) (facts []fact) {
	add := func(f fact) {
		if f.Text != "" {
			facts = append(facts, f)
		}
	}
	for _, s := range a.Signals {
		add(fact{signalKind(a, s), string(s.Code), v.SignalOf(a, s)})
	}
	for _, text := range append(parts.Excerpts, parts.Background, parts.Changes, parts.Session) {
		add(fact{Kind: "evidence", Text: text})
	}
	add(fact{Kind: "step", Text: parts.Step})
	add(fact{Kind: "checkin", Text: parts.Checkin})
	for _, c := range a.Commands {
		add(fact{"command", string(c.State), v.Command(c)})
	}
	return facts
}

func waits(v view.View, a meanwhile.Agent) string {
	for _, c := range slices.Backward(a.Commands) {
		if c.State == meanwhile.CommandRequested {
			return v.Requested(a, c.Kind)
		}
	}
	return ""
}

// signalKind sets apart a long call that is merely long.
func signalKind(a meanwhile.Agent, s meanwhile.Signal) string {
	switch {
	case view.Notable(a, s):
		return "notable"
	case view.Unknown(s):
		return "unknown"
	}
	return "signal"
}

// stateRow leaves out signals and what several children do. They have lines of
// their own, and a row that keeps wrapping anew would shake the page.
func stateRow(v view.View, a meanwhile.Agent) string {
	a.Signals = nil
	if a.Activity != nil && a.Activity.SubagentCount > 1 {
		activity := *a.Activity
		activity.Agents, a.Activity = nil, &activity
	}
	return v.Standing(a)
}

func newCard(v view.View, a meanwhile.Agent, r meanwhile.Report) *card {
	heading, fields := v.CardParts(meanwhile.Agent{Name: v.Title(a)}, r)
	c := &card{At: millis(r.At), Heading: heading, Fields: make([]field, len(fields))}
	for i, f := range fields {
		c.Fields[i] = field(f)
	}
	return c
}

// answerCard has the question for its heading.
func answerCard(v view.View, c meanwhile.Command) *card {
	question, answer := v.AnswerParts(c)
	return &card{At: millis(c.SettledAt), Heading: question, Fields: []field{field(answer)}}
}
