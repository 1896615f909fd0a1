package view

import "github.com/meanwhile/meanwhile"

// Finished words a turn that took ms and is now the user's.
func (v View) Finished(ms int64) string {
	return Join(v.say("recap.finished", "time", v.span(ms)), v.say("your-turn"))
}

// Failed words a failed turn, with its cause if that is known.
func (v View) Failed(err *meanwhile.RetryError) string {
	return v.stateWithCause(meanwhile.StateFailed, err)
}

// stateWithCause is a state in words, and for a failure its cause.
func (v View) stateWithCause(state meanwhile.State, err *meanwhile.RetryError) string {
	text := v.stateRow(meanwhile.Agent{State: state}).forms[0]
	if state == meanwhile.StateFailed && err != nil {
		if forms := v.causeForms(err); len(forms) > 0 {
			return Join(text, forms[0])
		}
	}
	return text
}
