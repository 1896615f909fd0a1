package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// fact is a signal as a row states it.
type fact struct {
	full, brief string
	// notable is false for a fact that only explains a wait, such as "busy".
	notable bool
}

// Signal states s as a fact that can stand alone; an unknown code is shown as
// it is. A long call names its tool and programs here, which a row does not.
func (v View) Signal(s meanwhile.Signal) string {
	text := v.signalText(s)
	if fits(text, v.room()) {
		return text
	}
	return cut(cmp.Or(v.fact(s).brief, text), v.room())
}

// SignalOf is Signal for one of a's, with what a's totals and background calls add.
func (v View) SignalOf(a meanwhile.Agent, s meanwhile.Signal) string {
	if s.Code == meanwhile.SignalLongTool && !inBackground(a, s) {
		if isRowsCall(a, s) {
			s.About = "" // the row has it
		}
		return v.Signal(s)
	}
	f := v.factOf(a, s)
	return firstFit(v.room(), f.full, f.brief)
}

// Notable reports whether a's signal s deserves a look. A long call that is not
// known to be inactive only explains a wait, and a server in the background is meant to listen.
func Notable(a meanwhile.Agent, s meanwhile.Signal) bool {
	if s.Code != meanwhile.SignalLongTool {
		return true
	}
	return s.Process == meanwhile.ProcessInactive && !isServer(a, s)
}

func isServer(a meanwhile.Agent, s meanwhile.Signal) bool {
	return s.Cause == meanwhile.CauseListening && inBackground(a, s)
}

// Unheard reports whether a was live when its host went silent. What it was
// doing then, and its signals, say nothing of now.
func Unheard(a meanwhile.Agent) bool { return !a.StaleSince.IsZero() && !a.State.Ended() }

func (v View) signalText(s meanwhile.Signal) string {
	text := v.fact(s).full
	if s.Code != meanwhile.SignalLongTool {
		return text
	}
	call := v.say("long-tool")
	if tool := cleanName(s.Tool); tool != "" {
		call = v.bracketed(call, tool)
	}
	call = Join(call, cleanName(s.About))
	var programs []string
	for _, program := range s.Programs[:min(len(s.Programs), maxListed)] {
		programs = append(programs, cleanName(program))
	}
	if len(programs) == 0 {
		return Join(call, text)
	}
	return Join(call, text, lists(programs, v.comma(), len(s.Programs))[0])
}

// factOf is fact for one of a's signals.
func (v View) factOf(a meanwhile.Agent, s meanwhile.Signal) fact {
	switch {
	case s.Code == meanwhile.SignalLongTool:
		return v.callFactOf(a, s)
	case countsAllChanges(a, s):
		f := v.changesFact(a.Changes)
		f.notable = true
		return f
	}
	s.CostUSD = max(s.CostUSD, a.CostUSD)
	return v.fact(s)
}

func (v View) fact(s meanwhile.Signal) fact {
	notable := func(text string) fact { return fact{text, text, true} }
	n := max(s.Count, 1)
	switch s.Code {
	case meanwhile.SignalLongTool:
		return v.callFact(s)
	case meanwhile.SignalManyFiles:
		return fact{v.say("many-files", "files", v.count("files", n)), v.count("files", n), true}
	case meanwhile.SignalSharedFile:
		what := shortPath(s.File)
		if what == "" || n > 1 {
			what = v.count("files", n)
		}
		return fact{v.say("shared-file", "files", what, "name", v.name(s.WithLabel)), v.say("shared-file.brief"), true}
	case meanwhile.SignalSpend:
		cost := cmp.Or(money(s.CostUSD), "?")
		return fact{v.say("spend", "cost", cost), cost, true}
	case meanwhile.SignalRepeating:
		return v.repeating(s)
	case meanwhile.SignalFailing:
		if s.Count <= 0 {
			return notable(v.say("failing.some"))
		}
		return fact{v.count("failing", n), v.say("failing.brief", "n", strconv.Itoa(n)), true}
	case meanwhile.SignalLongModelWait:
		return notable(v.say("long-model-wait"))
	case meanwhile.SignalUnanswered:
		return notable(v.count("unanswered", n))
	case meanwhile.SignalEndedAfterCheckin:
		return notable(v.say("ended-after-checkin"))
	default:
		return notable(cleanName(string(s.Code)))
	}
}

func (v View) repeating(s meanwhile.Signal) fact {
	full, brief := v.say("repeating", "n", strconv.Itoa(s.Calls)), v.say("repeating.brief")
	if s.Calls <= 1 {
		full = v.say("repeating.single")
	}
	if s.Count > 0 {
		rounds := " ×" + strconv.Itoa(s.Count)
		full, brief = full+rounds, brief+rounds
	}
	if !s.Since.IsZero() {
		full = v.say("within", "text", full, "time", v.age(s.Since))
	}
	return fact{full, brief, true}
}

// facts is what a row says of a's signals, the notable ones first.
func (v View) facts(a meanwhile.Agent) []fact {
	var facts []fact
	for _, s := range a.Signals {
		if f := v.factOf(a, s); f.full != "" {
			facts = append(facts, f)
		}
	}
	slices.SortStableFunc(facts, func(x, y fact) int { return trueFirst(x.notable, y.notable) })
	return facts[:min(len(facts), maxListed)]
}

func (v View) joinFacts(facts []fact) (full, brief string) {
	var fulls, briefs []string
	for _, f := range facts {
		fulls = append(fulls, v.paint(f.style(), f.full))
		briefs = append(briefs, v.paint(f.style(), f.brief))
	}
	return strings.Join(fulls, sep), strings.Join(briefs, sep)
}

func (f fact) style() style {
	if f.notable {
		return magenta
	}
	return plain
}
