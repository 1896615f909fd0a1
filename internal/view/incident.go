package view

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// TurnEnd words an entry of the kind YourTurn, with the cause of a failure if err is set.
func (v View) TurnEnd(e history.Entry, err *meanwhile.RetryError) string {
	if e.State == meanwhile.StateFailed {
		return Join(v.recapState(e.State, err), v.span(e.DurationMs))
	}
	return Join(v.say("recap.finished", "time", v.span(e.DurationMs)), v.say("your-turn"))
}
