package view

import (
	"fmt"

	"github.com/meanwhile/meanwhile"
)

// Parts is the wording of an agent in pieces, for a dashboard to lay out. Each
// is plain text of any width, and empty where nothing is known.
type Parts struct {
	Name, Label, Elapsed, Step, Checkin string
}

// Parts returns the pieces of a.
func (v View) Parts(a meanwhile.Agent) Parts {
	return Parts{v.name(a.Name), clean(a.Label), v.elapsed(a), v.Step(a), v.checkinFact(a.Checkin)}
}

// Standing is Row for any agent: one without an activity has its state instead.
func (v View) Standing(a meanwhile.Agent) string {
	r := v.agentRow(a)
	if a.Activity != nil && a.Activity.Inferred && !Unheard(a) {
		r.facts = append(r.facts, fact{full: v.say("inferred"), brief: v.say("inferred")})
	}
	return v.fit(r, v.room())
}

// Gist is a card in one line: Current, and its age, which is never given up.
func (v View) Gist(r meanwhile.Report) string {
	var ago string
	if age := v.age(r.At); age != "" {
		ago = v.say("ago", "time", age)
	}
	current := v.fieldLines(v.allFields(r)[0], v.room()-sepCells-Cells(ago), 1)[0]
	return Join(current, v.paint(dim, cut(ago, v.room())))
}

// Refs maps each agent's id to a short prefix that none of the others shares.
func Refs(agents []meanwhile.Agent) map[string]string { return shortIDs(agents) }

// Fit makes untrusted text safe and wraps it into one line at least and limit
// lines at most.
func (v View) Fit(text string, limit int) []string { return wrap(clean(text), v.room(), limit) }

// Amount rounds a count down, to three digits at most: 950, 9.5k, 95k, 1.2M.
func Amount(n int64) string {
	unit, suffix := int64(1000), "k"
	switch {
	case n < unit:
		return fmt.Sprint(max(n, 0))
	case n >= 1e6:
		unit, suffix = 1e6, "M"
	}
	if n < 10*unit {
		return fmt.Sprintf("%d.%d%s", n/unit, n%unit*10/unit, suffix)
	}
	return fmt.Sprintf("%d%s", n/unit, suffix)
}
