package view

import (
	"cmp"

	"github.com/meanwhile/meanwhile"
)

// backgroundForms is the wordings of a wait for a call in the background.
func (v View) backgroundForms(tool string) []string {
	long := v.say("waiting-background")
	forms := []string{long, v.say("aside", "text", v.say("verb.waiting"), "aside", v.say("background"))}
	if tool = cleanName(tool); tool != "" {
		return append([]string{v.say("aside", "text", long, "aside", tool)}, forms...)
	}
	return forms
}

// backgroundFact lists the calls that run beside a, each with its timer. It
// is empty if the row is about the only one.
func (v View) backgroundFact(a meanwhile.Agent) fact {
	calls := a.BackgroundCalls
	if len(calls) == 0 || len(calls) == 1 && a.Activity != nil && a.Activity.Phase == meanwhile.PhaseWaitingBackground {
		return fact{}
	}
	var items []string
	for _, c := range calls[:min(len(calls), maxListed)] {
		items = append(items, v.entry(cut(cmp.Or(cleanName(c.Tool), v.say("verb.running")), 20), v.timer(c.Since)))
	}
	forms := lists(items, v.comma(), len(calls))
	labelled := func(text string) string { return v.say("labelled", "label", v.say("background"), "text", text) }
	return fact{full: labelled(forms[0]), brief: labelled(forms[len(forms)-1])}
}
