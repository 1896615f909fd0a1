package view

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
)

// row is a line before it is fitted to a width.
type row struct {
	forms []string // what is going on, from the fullest wording to the barest; never empty
	style style
	facts []fact // the most telling first
	timer string
	// extras follow the timer, in whatever room the rest leaves.
	extras []fact
}

// needsUser reports whether r says "needs you", which nothing may crowd out.
// No other row is bold.
func (r row) needsUser() bool { return r.style == bold }

// Row is the row for a's activity with the facts of its signals, or "" if it
// has no activity.
func (v View) Row(a meanwhile.Agent) string {
	if a.Activity == nil {
		return ""
	}
	if !a.StaleSince.IsZero() {
		return v.fit(v.stateRow(a), v.room())
	}
	// Programs compare this row, so it stays as released for a payload of that release.
	a.Signals = slices.DeleteFunc(slices.Clone(a.Signals), func(s meanwhile.Signal) bool {
		return Unknown(s) && s.About == "" && s.Cause == "" && s.OutputAt.IsZero()
	})
	r := v.activityRow(*a.Activity)
	r.facts, r.extras = append(r.facts, v.facts(a)...), v.extras(a)
	return v.fit(r, v.room())
}

// fit is r within room, followed by each of its extras that fits.
func (v View) fit(r row, room int) string {
	line := v.fitWithoutExtras(r, room)
	for _, f := range r.extras {
		for _, text := range []string{f.full, f.brief} {
			if longer := Join(line, text); fits(longer, room) {
				line = longer
				break
			}
		}
	}
	return line
}

// fitWithoutExtras gives up detail until r fits room: first wording, then the facts
// from the last, then the barest wording letter by letter, and the timer last of all.
func (v View) fitWithoutExtras(r row, room int) string {
	timer := v.paint(dim, r.timer)
	for n := len(r.facts); n >= 0; n-- {
		full, brief := v.joinFacts(r.facts[:n])
		forms := r.forms
		if n == 1 && r.facts[0].notable && !r.needsUser() {
			forms = append(slices.Clip(forms), "") // the fact alone says more than the verb alone
		}
		for _, form := range forms {
			for _, facts := range []string{full, brief} {
				if line := Join(v.paint(r.style, form), facts, timer); fits(line, room) {
					return line
				}
			}
		}
	}
	barest := r.forms[len(r.forms)-1]
	if r.timer == "" {
		return v.paint(r.style, cut(barest, room))
	}
	return Join(v.paint(r.style, cut(barest, room-sepCells-Cells(r.timer))), v.paint(dim, cut(r.timer, room)))
}

// stateRow is the row for any agent: its activity, or else its state. It has
// no signals.
func (v View) stateRow(a meanwhile.Agent) row {
	if !a.StaleSince.IsZero() {
		// What it was doing then says nothing of now.
		return row{forms: []string{v.stale(a.StaleSince), v.say("stale")}, style: dim}
	}
	if a.Activity != nil && a.State != meanwhile.StateNeedsInput && !a.State.Ended() {
		return v.activityRow(*a.Activity)
	}
	word := func(text string, st style) row { return row{forms: []string{text}, style: st} }
	switch a.State {
	case meanwhile.StateRunning:
		return word(v.say("working"), plain)
	case meanwhile.StateNeedsInput:
		r := word(v.say("needs-you"), bold)
		if a.Input != nil {
			r.timer = v.timer(a.Input.Since)
			if reason := cleanName(a.Input.Reason); reason != "" {
				r.forms = []string{v.bracketed(r.forms[0], reason), r.forms[0]}
			}
			if about := clean(a.Input.About); about != "" {
				forms := aboutForms(about)
				r.facts = []fact{{full: forms[0], brief: cut(forms[min(1, len(forms)-1)], 28)}}
			}
		}
		return r
	case meanwhile.StateIdle:
		if YourTurn(a) {
			return row{forms: []string{v.say("your-turn")}, timer: v.timer(a.YourTurnSince)}
		}
		return word(v.say("state.idle"), dim)
	case meanwhile.StateDone:
		return word(v.say("state.done"), dim)
	case meanwhile.StateCancelled:
		return word(v.say("state.cancelled"), dim)
	case meanwhile.StateFailed:
		r := word(v.say("state.failed"), red)
		for i, cause := range v.causeForms(a.Error) {
			r.forms = slices.Insert(r.forms, i, Join(v.say("state.failed"), cause))
		}
		r.timer = v.timer(waitingSince(a))
		return r
	case meanwhile.StateLost:
		return word(v.say("state.lost"), red)
	default:
		return word(cleanName(string(a.State)), plain)
	}
}

// agentRow is stateRow with a's signals, background calls and totals.
func (v View) agentRow(a meanwhile.Agent) row {
	r := v.stateRow(a)
	if !a.StaleSince.IsZero() {
		return r
	}
	r.facts, r.extras = append(r.facts, v.facts(a)...), v.extras(a)
	// Beside the row's timer, a second would read as part of it.
	if background := v.backgroundFact(a, r.timer == ""); background.full != "" {
		r.extras = slices.Insert(r.extras, 0, background)
	}
	return r
}

func (v View) stale(since time.Time) string {
	return Join(v.say("stale"), v.say("stale.heard", "ago", v.ago(since)))
}

// Host is the heading over the agents of one machine of a fleet.
func (v View) Host(h meanwhile.Host) string {
	if h.Stale {
		return cut(Join(cleanName(h.Name), v.stale(h.SeenAt)), v.room())
	}
	return v.paint(bold, cut(cleanName(h.Name), v.room()))
}
