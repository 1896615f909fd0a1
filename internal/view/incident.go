package view

import (
	"github.com/meanwhile/meanwhile"
)

// Finished words a turn that took ms and is now the user's.
func (v View) Finished(ms int64) string {
	return Join(v.say("recap.finished", "time", v.span(ms)), v.say("your-turn"))
}

// Failed words a failed turn, with its cause if that is known.
func (v View) Failed(err *meanwhile.RetryError) string {
	return v.recapState(meanwhile.StateFailed, err)
}
