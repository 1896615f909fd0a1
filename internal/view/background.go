package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

// backgroundForms is the wordings of a wait for a call in the background.
func (v View) backgroundForms(tool, about string) []string {
	long := v.say("waiting-background")
	if about = clean(about); about != "" {
		var forms []string
		for _, form := range aboutForms(about) {
			forms = append(forms, v.labelled(v.say("background"), form))
		}
		return append([]string{Join(long, cleanName(about))}, forms...)
	}
	forms := []string{long, v.bracketed(v.say("verb.waiting"), v.say("background"))}
	if tool = cleanName(tool); tool != "" {
		return append([]string{v.bracketed(long, tool)}, forms...)
	}
	return forms
}

// backgroundFact lists the calls that run beside a, less those that its row
// or a signal is about.
func (v View) backgroundFact(a meanwhile.Agent, timers bool) fact {
	calls := a.BackgroundCalls
	if len(calls) == 1 && a.Activity != nil && a.Activity.Phase == meanwhile.PhaseWaitingBackground {
		return fact{}
	}
	var items []string
	for _, c := range calls {
		if slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool { return isAbout(s, c) && inBackground(a, s) }) {
			continue
		}
		item := cut(v.callName(c.Tool, c.About), 40)
		if timers {
			item = v.entry(item, v.timer(c.Since))
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		return fact{}
	}
	forms := lists(items[:min(len(items), maxListed)], v.comma(), len(items))
	label := v.say("background")
	return fact{full: v.labelled(label, forms[0]), brief: v.labelled(label, forms[len(forms)-1])}
}

// Idle reports whether a's turn is over, with no command of its own at work and no wait for the user.
func Idle(a meanwhile.Agent) bool {
	return a.State == meanwhile.StateIdle && !YourTurn(a) && !worksInBackground(a)
}

// worksInBackground reports whether all that a does is a command that has not been seen to rest.
func worksInBackground(a meanwhile.Agent) bool {
	return a.State == meanwhile.StateIdle && !YourTurn(a) && !Unheard(a) && slices.ContainsFunc(a.BackgroundCalls, func(c meanwhile.BackgroundCall) bool {
		return !slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool { return isAbout(s, c) && s.Process == meanwhile.ProcessIdle })
	})
}
