package view

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// callForms is the ways to show a call. A description stands alone, and a
// program or a path takes the place of the tool's name.
func (v View) callForms(tool, about string) []string {
	about = clean(about)
	if about == "" {
		return v.toolForms(tool)
	}
	key := toolVerb(tool)
	if key == "verb.running" && !isProgram(about) {
		return aboutForms(about)
	}
	names := []string{cut(about, maxName)}
	if !strings.Contains(about, " ") {
		about = trimStart(path.Base(about))
	}
	var forms []string
	for _, name := range append(names, shorter(about)...) {
		forms = append(forms, v.bracketed(v.say(key), name))
	}
	return append(slices.Compact(forms), v.say(key))
}

// isProgram tells "go test" from a description, which is a sentence.
func isProgram(about string) bool {
	return strings.Count(about, " ") < 3 && strings.Trim(about, "abcdefghijklmnopqrstuvwxyz0123456789 ._+:-") == ""
}

// aboutForms gives up the program in brackets before any of the description.
func aboutForms(about string) []string {
	description := about
	if i := strings.LastIndex(about, " ("); i > 0 && strings.HasSuffix(about, ")") {
		description = about[:i]
	}
	return slices.Compact([]string{
		cut(about, 2*maxName), cut(description, maxName), cut(description, 40), cut(description, 28), cut(description, 20), cut(description, 14),
	})
}

// callName is what a call goes by in a list.
func (v View) callName(tool, about string) string {
	return cmp.Or(cleanName(about), cleanName(tool), v.say("verb.running"))
}

// isRowsCall reports whether the long call s is the one that a's row names.
func isRowsCall(a meanwhile.Agent, s meanwhile.Signal) bool {
	act := a.Activity
	hasBackground := slices.ContainsFunc(a.BackgroundCalls, func(c meanwhile.BackgroundCall) bool { return isAbout(s, c) })
	switch {
	case s.Process == meanwhile.ProcessIdle:
		return false
	case act == nil || act.Phase != meanwhile.PhaseTool && act.Phase != meanwhile.PhaseWaitingBackground:
		return s.About == "" && !hasBackground
	case hasBackground && act.Phase == meanwhile.PhaseTool && s.Since.Before(act.Since):
		return false // it was long before the row's call began
	case s.About == "":
		return s.Tool == "" || s.Tool == act.Tool || act.About == "" && !hasBackground
	}
	return s.About == act.About
}

// inBackground reports whether s is about a call that a does not wait for.
func inBackground(a meanwhile.Agent, s meanwhile.Signal) bool {
	return s.Code == meanwhile.SignalLongTool && !isRowsCall(a, s) &&
		slices.ContainsFunc(a.BackgroundCalls, func(c meanwhile.BackgroundCall) bool { return isAbout(s, c) })
}

func isAbout(s meanwhile.Signal, c meanwhile.BackgroundCall) bool {
	return s.Code == meanwhile.SignalLongTool && s.Tool == c.Tool && s.About == c.About
}

// Unknown reports whether s is a long call of which nothing can be seen.
func Unknown(s meanwhile.Signal) bool {
	known := []meanwhile.ProcessState{meanwhile.ProcessBusy, meanwhile.ProcessInactive, meanwhile.ProcessIdle}
	return s.Code == meanwhile.SignalLongTool && !slices.Contains(known, s.Process)
}

// callFact is what the processes of a long call do. What they wait on is the last to go.
func (v View) callFact(s meanwhile.Signal) fact {
	var f fact
	switch {
	case Unknown(s):
		f = fact{full: v.say("unknown"), brief: v.say("unknown")}
	case s.Process == meanwhile.ProcessBusy:
		f = fact{full: v.say("busy"), brief: v.say("busy")}
	case s.InactiveSince.IsZero():
		f = fact{full: v.say("inactive"), brief: v.say("inactive")}
	default:
		f = fact{full: v.say("inactive.for", "time", v.age(s.InactiveSince)), brief: v.say("inactive")}
	}
	f.notable = s.Process == meanwhile.ProcessInactive
	if full, brief := v.cause(s); full != "" {
		f.full, f.brief = Join(f.full, full), brief
	}
	if !s.OutputAt.IsZero() {
		f.full = Join(f.full, v.say("wrote", "time", v.age(s.OutputAt)))
	}
	return f
}

func (v View) cause(s meanwhile.Signal) (full, brief string) {
	switch s.Cause {
	case meanwhile.CauseInput:
		brief = v.say("cause.input")
	case meanwhile.CauseNetwork:
		brief = v.say("cause.network")
	case meanwhile.CauseSleep:
		brief = v.say("cause.sleep")
	case meanwhile.CauseListening:
		brief = v.say("cause.listening")
		if s.Port > 0 {
			full = v.say("cause.port", "port", strconv.Itoa(s.Port))
		}
	case meanwhile.CauseLock:
		brief = v.say("cause.lock")
		if holder := cleanName(s.WithLabel); holder != "" {
			full = v.say("cause.holder", "name", holder)
		}
	}
	return cmp.Or(full, brief), brief
}

// callFactOf is callFact for a's row, which names one call only: another brings its own name.
func (v View) callFactOf(a meanwhile.Agent, s meanwhile.Signal) fact {
	if isRowsCall(a, s) {
		return v.callFact(s)
	}
	f, name := v.callFact(s), v.callName(s.Tool, s.About)
	if isServer(a, s) && s.Process != meanwhile.ProcessBusy {
		f.full, _ = v.cause(s) // an idle server uses no CPU, as it should
		f.notable = false
	}
	names := aboutForms(name)
	if inBackground(a, s) {
		name = v.labelled(v.say("background"), name)
	}
	f.full = Join(name, f.full)
	f.brief = v.labelled(names[len(names)-1], f.brief)
	return f
}

// excerpts is the raw text that only the fullest detail shows: the command
// that the user is asked about, and each long call's last line.
func (v View) excerpts(a meanwhile.Agent) []string {
	var lines []string
	add := func(label, text string) {
		if text = clean(text); text != "" && !Unheard(a) {
			lines = append(lines, v.labelled(label, text))
		}
	}
	if a.Input != nil {
		add(v.say("asked-command"), a.Input.Command)
	}
	for _, s := range a.Signals {
		add(v.say("last-line"), s.LastLine)
	}
	return lines
}

// pastCall is what a call goes by in history.
func pastCall(tool, about string) string { return Join(cmp.Or(cleanName(tool), "tool"), clean(about)) }
