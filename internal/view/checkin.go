package view

import (
	"strconv"

	"github.com/meanwhile/meanwhile"
)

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
			text = v.labelled(text, reason)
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
