package view

import (
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
)

// YourTurn reports whether a is a session whose turn has ended or failed, and that waits for its user.
func YourTurn(a meanwhile.Agent) bool {
	return !a.YourTurnSince.IsZero() && a.StaleSince.IsZero() && (a.State == meanwhile.StateIdle || a.State == meanwhile.StateFailed)
}

// Waits reports whether a waits for the user: it asks something, or it is their turn.
func Waits(a meanwhile.Agent) bool { return YourTurn(a) || needsUser(a) && !Unheard(a) }

// waitingSince is zero unless a is known to have waited for the user since then.
func waitingSince(a meanwhile.Agent) time.Time {
	switch {
	case YourTurn(a):
		return a.YourTurnSince
	case Waits(a) && a.Input != nil:
		return a.Input.Since
	}
	return time.Time{}
}

// Mark tells states apart by shape, so that it needs no colour.
func Mark(a meanwhile.Agent) string {
	switch {
	case Unheard(a):
		return "?"
	case needsUser(a):
		return "!"
	case a.State == meanwhile.StateFailed, a.State == meanwhile.StateLost:
		return "×"
	case a.State.Ended():
		return "-"
	case YourTurn(a):
		return "✓"
	case Signalled(a):
		return "◆"
	case Unseen(a):
		return "?"
	case Idle(a):
		return "○"
	}
	return "●"
}

// wish is what a wants of the user: the call to allow, the error, or its last
// words. It is empty unless a Waits.
func (v View) wish(a meanwhile.Agent) string {
	switch {
	case !Waits(a):
		return ""
	case a.State == meanwhile.StateFailed:
		return cut(v.stateWithCause(a.State, a.Error), v.room())
	case needsUser(a):
		return v.request(a)
	}
	if words := v.saidField(a).value; words != "" && v.room() >= minValue {
		return "“" + ending(words, v.room()-2) + "”"
	}
	return cut(v.say("your-turn"), v.room())
}

func (v View) request(a meanwhile.Agent) string {
	var in meanwhile.Input
	if a.Input != nil {
		in = *a.Input
	}
	switch about := clean(in.About); {
	case in.Reason == "question":
		return cut(v.say("asks"), v.room())
	case in.Reason == "permission" && about != "":
		var forms []string
		for _, form := range aboutForms(about) {
			forms = append(forms, v.say("allow", "text", form))
		}
		return firstFit(v.room(), forms...)
	}
	r := v.stateRow(a)
	r.timer = ""
	return v.plain().fit(r, v.room())
}

// ending fits words into room by giving up their first sentences: a question comes last.
func ending(words string, room int) string {
	lead := ""
	for !fits(lead+words, room) {
		next := len(words)
		for _, stop := range []string{". ", "! ", "? ", "。", "！", "？"} {
			if i := strings.Index(words, stop); i >= 0 {
				next = min(next, i+len(stop))
			}
		}
		rest := trimStart(words[next:])
		if rest == "" {
			break
		}
		lead, words = "…", rest
	}
	return cut(lead+words, room)
}

// Counts is how a list of sessions stands.
type Counts struct {
	// NeedYou counts the agents that ask something. YourTurn counts sessions, failed
	// ones too, and Working the other sessions in which an agent runs and none asks.
	NeedYou, YourTurn, Working int
}

// Count leaves out agents whose host is silent.
func Count(agents []meanwhile.Agent) Counts {
	var c Counts
	for tree := range trees(forest(agents)) {
		var waits, runs bool
		for _, n := range tree {
			switch {
			case n.over():
			case YourTurn(*n.Agent):
				c.YourTurn++
				waits = true
			case Waits(*n.Agent):
				c.NeedYou++
				waits = true
			case n.State == meanwhile.StateRunning && !Unheard(*n.Agent), worksInBackground(*n.Agent):
				runs = true
			}
		}
		if runs && !waits {
			c.Working++
		}
	}
	return c
}

// CountParts words each of c, such as "2 need you". A zero is "".
func (v View) CountParts(c Counts) (needYou, yourTurn, working string) {
	if c.NeedYou > 0 {
		needYou = v.count("count.need", c.NeedYou)
	}
	if c.YourTurn > 0 {
		yourTurn = v.say("count.turn", "n", strconv.Itoa(c.YourTurn))
	}
	if c.Working > 0 {
		working = v.say("count.working", "n", strconv.Itoa(c.Working))
	}
	return needYou, yourTurn, working
}
