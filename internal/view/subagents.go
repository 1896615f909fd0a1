package view

import (
	"cmp"
	"slices"

	"github.com/meanwhile/meanwhile"
)

// subagentForms is the wordings of a wait on children, and bold if one of
// them needs the user.
func (v View) subagentForms(a meanwhile.Activity) ([]string, style) {
	total := max(a.SubagentCount, len(a.Agents))
	if total == 0 {
		return []string{v.say("waiting-subagents.some"), v.say("verb.waiting")}, plain
	}
	long, brief := v.count("waiting-subagents", total), v.count("subagents", total)
	if len(a.Agents) == 0 {
		return []string{long, brief}, plain
	}

	// Those that need the user go first, so that "+N" hides them last.
	children := slices.Clone(a.Agents)
	slices.SortStableFunc(children, func(x, y meanwhile.Subagent) int { return trueFirst(x.NeedsInput, y.NeedsInput) })
	st := plain
	if children[0].NeedsInput {
		st = bold
	}
	if total == 1 {
		return v.onlyChildForms(children[0]), st
	}

	var items []string
	for _, c := range children[:min(len(children), maxListed)] {
		actions := v.actionForms(c)
		items = append(items, v.taskEntry(c.Label, cut(v.task(c.Label, c.Name), 32), actions[len(actions)-1]))
	}
	var forms []string
	for _, head := range []string{long, brief} {
		for _, list := range lists(items, v.comma(), total) {
			forms = append(forms, Join(head, list))
		}
	}
	if children[0].NeedsInput {
		return append(forms, lists(items[:1], "", total)[0], v.say("needs-you")), st
	}
	return append(forms, long, brief), st
}

func (v View) onlyChildForms(c meanwhile.Subagent) []string {
	name, actions := v.task(c.Label, c.Name), v.actionForms(c)
	action := actions[len(actions)-1]
	var forms []string
	for _, form := range actions {
		forms = append(forms, Join(v.say("waiting-for", "name", name), form))
	}
	if action != "" {
		for _, short := range shorter(name) {
			forms = append(forms, Join(short, action))
		}
	}
	if c.NeedsInput {
		return append(forms, action)
	}
	for _, short := range shorter(name) {
		forms = append(forms, v.say("waiting-for", "name", short))
	}
	return append(forms, name)
}

// actionForms is the wordings of what c did last. The only one is "" when the
// payload does not say.
func (v View) actionForms(c meanwhile.Subagent) []string {
	switch {
	case c.NeedsInput:
		return []string{v.say("needs-you")}
	case c.LastPhase == meanwhile.PhaseTool, c.LastPhase == "" && c.LastToolName != "":
		return v.toolForms(c.LastToolName)
	case c.LastPhase == meanwhile.PhaseThinking:
		return []string{v.say("thinking")}
	case c.LastPhase == meanwhile.PhaseWaitingModel:
		return []string{v.say("waiting-model")}
	case c.LastPhase == meanwhile.PhaseWaitingSubagents:
		return []string{v.say("waiting-subagents.some")}
	case c.LastPhase == meanwhile.PhaseWaitingBackground:
		return []string{v.bracketed(v.say("verb.running"), v.say("background"))}
	case c.LastPhase == "":
		return []string{""}
	default:
		return []string{v.say("working")}
	}
}

// name is an agent's name fit to print, and never empty.
func (v View) name(name string) string {
	name = cleanName(name)
	if name != "" {
		return name
	}
	return v.say("unnamed")
}

// task is what a child goes by: its siblings tend to share its name.
func (v View) task(label, name string) string { return cmp.Or(cleanName(label), v.name(name)) }

// aboveChildren is a for a screen on which its children have lines of their
// own. Its row then only counts them, unless one needs the user.
func aboveChildren(a meanwhile.Agent) meanwhile.Agent {
	if a.Activity == nil {
		return a
	}
	act := *a.Activity
	if slices.ContainsFunc(act.Agents, func(c meanwhile.Subagent) bool { return c.Label != "" }) &&
		!slices.ContainsFunc(act.Agents, func(c meanwhile.Subagent) bool { return c.NeedsInput }) {
		act.SubagentCount, act.Agents = max(act.SubagentCount, len(act.Agents)), nil
		a.Activity = &act
	}
	return a
}

// entry is one agent in a list: "explore Searching".
func (v View) entry(name, action string) string {
	if action == "" {
		return name
	}
	return v.say("entry", "name", name, "action", action)
}

// taskEntry is entry for an agent that may go by its label, which would run into the action.
func (v View) taskEntry(label, name, action string) string {
	if cleanName(label) == "" || action == "" {
		return v.entry(name, action)
	}
	return v.labelled(name, action)
}

// comma is what stands between the entries of a list.
func (v View) comma() string { return v.say("list", "first", "", "second", "") }

func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	default:
		return 1
	}
}
