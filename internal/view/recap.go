package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// recapCalls is how many groups of calls a recap lists.
const recapCalls = 3

// RecapLabel is a session's title, or else its branch and folder.
func RecapLabel(a meanwhile.Agent) string {
	place := ""
	if a.Project != "" {
		place = filepath.Base(a.Project)
	}
	return cmp.Or(clean(a.Label), Join(clean(a.Branch), clean(place)), clean(a.Name))
}

// Recap words one session. The first line names it and says how it stands, and the rest are indented.
func (v View) Recap(s history.Session) []string {
	lines := []string{v.recapHeading(s)}
	add := func(indent, text string) {
		if text == "" {
			return
		}
		for i, line := range wrap(text, max(1, v.room()-len(indent)-2), 4) {
			if i > 0 {
				line = "  " + line
			}
			lines = append(lines, cut(indent+line, v.room()))
		}
	}
	add("  ", v.recapTotals(s))
	add("  ", v.recapTime(s.Time))
	for _, c := range s.Calls[:min(len(s.Calls), recapCalls)] {
		text := pastCall(c.Tool, c.About)
		if c.Failed > 0 {
			text = Join(text, v.say("failing.brief", "n", strconv.Itoa(c.Failed)))
		}
		lines = append(lines, cut(fmt.Sprintf("  %7s  %4s  %s", v.span(c.DurationMs), "×"+strconv.Itoa(c.Count), text), v.room()))
	}
	var quiet int
	for _, m := range s.Agents {
		indent, account := "  ", v.recapAccount(m)
		if m.ID != s.ID {
			if len(account) == 0 && m.State == meanwhile.StateDone && m.Changes == nil {
				quiet++
				continue
			}
			add(indent, Join(clean(m.Label), v.stateWithCause(m.State, m.Error), v.changesFact(m.Changes).full, money(m.CostUSD)))
			indent = "    "
		}
		for _, text := range account {
			add(indent, text)
		}
	}
	if quiet > 0 {
		add("  ", v.say("recap.quiet", "subagents", v.count("subagents", quiet)))
	}
	return lines
}

func (v View) recapHeading(s history.Session) string {
	a := s.Agent
	standing := v.stateWithCause(a.State, a.Error)
	switch {
	case a.Input != nil:
		standing = Join(standing, v.age(a.Input.Since), clean(a.Input.About))
	case slices.ContainsFunc(s.Agents, func(m history.Member) bool { return m.State == meanwhile.StateNeedsInput }):
		standing = v.say("needs-you")
	case a.State.Ended() && !a.EndedAt.IsZero():
		standing = Join(standing, v.roughlyAgo(a.EndedAt))
	case !a.YourTurnSince.IsZero():
		standing = Join(v.say("your-turn"), v.age(a.YourTurnSince))
	}
	label := cut(clean(s.Label), max(1, v.room()/2))
	if room := v.room() - Cells(label) - 3; room > 0 {
		return Join(v.paint(bold, label), cut(standing, room))
	}
	return label
}

func (v View) recapTotals(s history.Session) string {
	t := s.Totals
	changes := meanwhile.Changes{Files: t.Files, Added: t.Added, Removed: t.Removed}
	for _, m := range s.Agents {
		if m.Changes != nil {
			changes.Recent = append(changes.Recent, m.Changes.Recent...)
		}
	}
	text := Join(v.changesFact(&changes).full, money(t.CostUSD), v.tokens(t.InputTokens, t.CachedTokens, t.OutputTokens))
	if text != "" && s.WholeSession {
		return v.labelled(v.say("recap.whole"), text)
	}
	return text
}

func (v View) recapTime(t history.Time) string {
	var parts []string
	add := func(name string, ms int64) {
		if ms >= 1000 {
			parts = append(parts, name+" "+v.span(ms))
		}
	}
	add(v.say("recap.model"), t.ModelMs)
	add(v.say("recap.calls"), t.CallsMs)
	add(v.say("recap.waiting"), t.WaitingMs)
	return Join(parts...)
}

// recapAccount is what an agent found, or else what it last said it was doing, and its failed steps.
func (v View) recapAccount(m history.Member) (texts []string) {
	for _, r := range m.Checkins {
		text := v.labelled(v.say("card.found"), clean(r.Found))
		if r.Found != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if n := len(m.Checkins); n > 0 && len(texts) == 0 {
		texts = append(texts, v.labelled(v.say("checkin"), clean(m.Checkins[n-1].Current)))
	}
	for _, step := range m.FailedSteps {
		texts = append(texts, v.labelled(v.say("recap.step"), clean(cmp.Or(step.Name, step.ID))))
	}
	return texts
}
