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

// Notable reports whether s deserves a look. A long call that is not known to
// be inactive only explains a wait.
func Notable(s meanwhile.Signal) bool {
	return s.Code != meanwhile.SignalLongTool || s.Process == meanwhile.ProcessInactive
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
		call = v.say("aside", "text", call, "aside", tool)
	}
	var programs []string
	for _, program := range s.Programs[:min(len(s.Programs), maxListed)] {
		programs = append(programs, cleanName(program))
	}
	if len(programs) == 0 {
		return Join(call, text)
	}
	return Join(call, text, lists(programs, v.comma(), len(s.Programs))[0])
}

// fact is empty for a long call whose processes are unknown: the row's tool
// and timer already say all that is known.
func (v View) fact(s meanwhile.Signal) fact {
	notable := func(text string) fact { return fact{text, text, true} }
	n := max(s.Count, 1)
	switch s.Code {
	case meanwhile.SignalLongTool:
		switch {
		case s.Process == meanwhile.ProcessBusy:
			return fact{full: v.say("busy"), brief: v.say("busy")}
		case s.Process != meanwhile.ProcessInactive:
			return fact{}
		case s.InactiveSince.IsZero():
			return notable(v.say("inactive"))
		default:
			return fact{v.say("inactive.for", "time", v.age(s.InactiveSince)), v.say("inactive"), true}
		}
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

// facts is what a row says of signals, the notable ones first.
func (v View) facts(signals []meanwhile.Signal) []fact {
	var facts []fact
	for _, s := range signals[:min(len(signals), maxListed)] {
		if f := v.fact(s); f.full != "" {
			facts = append(facts, f)
		}
	}
	slices.SortStableFunc(facts, func(x, y fact) int { return trueFirst(x.notable, y.notable) })
	return facts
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

// checkinFact is where c stands, or "" while there is nothing to tell.
func (v View) checkinFact(c meanwhile.Checkin) string {
	var text string
	switch c.State {
	case "", meanwhile.CheckinOff, meanwhile.CheckinNotDue:
		return ""
	case meanwhile.CheckinDue:
		text = v.say("checkin.due")
	case meanwhile.CheckinWithheld:
		text = v.say("checkin.withheld")
		if reason := v.whyWithheld(c.Reason); reason != "" {
			text = v.say("labelled", "label", text, "text", reason)
		}
	case meanwhile.CheckinAsked:
		text = v.asked(c, v.say("checkin.pending"))
	case meanwhile.CheckinUnanswered:
		text = v.asked(c, v.say("checkin.unanswered"))
	case meanwhile.CheckinAnswered:
		text = v.say("checkin.answered", "n", strconv.Itoa(c.AnsweredCount), "total", strconv.Itoa(c.AskedCount))
	case meanwhile.CheckinSuspended:
		text = v.say("checkin.suspended")
	default:
		text = cleanName(string(c.State))
	}
	return Join(v.say("checkin"), text)
}

func (v View) asked(c meanwhile.Checkin, outcome string) string {
	if c.AskedAt.IsZero() {
		return outcome
	}
	return v.say("checkin.asked", "time", v.age(c.AskedAt), "outcome", outcome)
}
