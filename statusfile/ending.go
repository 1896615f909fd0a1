package statusfile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

const noteUnfinishedOutput = "not complete when the agent ended; no reason given"

// Done is the agent's own word that it has finished. It completes the open
// step, which gets the note, and leaves the other steps as they are. An output
// file that is neither COMPLETE nor explained is noted as such.
func (f *File) Done(note string, now time.Time) error {
	if !f.started() {
		return ErrNotStarted
	}
	if f.status == Done && !f.updatedAt.IsZero() {
		now = f.updatedAt
	}
	open := f.last(Status.running)
	f.moveRunning(Complete, now)
	note = markdown.OneLine(note)
	switch {
	case note == "":
	case open >= 0:
		f.steps[open].set(colNotes, note)
	default:
		f.setField(fieldNote, note)
	}
	f.accountForOutputs()
	f.commit(Done, now)
	return nil
}

// Finish closes the file for an agent that ended normally, claiming nothing
// that it did not report. The open step becomes COMPLETE only if it is the
// last, and otherwise returns to PENDING with a note. The run is DONE, unless
// the agent left it FAILED or BLOCKED. A second call changes nothing.
func (f *File) Finish(now time.Time) error {
	if !f.started() {
		return ErrNotStarted
	}
	if (f.status == Done || f.status.halted()) && !f.updatedAt.IsZero() {
		now = f.updatedAt
	}
	verdict := f.verdict()
	if verdict.halted() {
		f.moveRunning(verdict, now)
	}
	for i := range f.steps {
		switch {
		case !f.steps[i].status.running():
		case i == len(f.steps)-1:
			f.move(i, Complete, now)
		default:
			f.move(i, Pending, now)
			note := noteUnreported
			if old := f.steps[i].text(colNotes); old != "" {
				note = old + "; " + note
			}
			f.steps[i].set(colNotes, note)
		}
	}
	f.moveRunning(Pending, now)
	f.accountForOutputs()
	f.setDuration(now)
	f.commit(verdict, now)
	f.hide(InProgress)
	return nil
}

// verdict is how the agent itself left the run. By hand, it may have marked
// only the step that it stopped on.
func (v *view) verdict() Status {
	if v.status == Done || v.status.halted() {
		return v.status
	}
	if i := v.last(func(s Status) bool { return s != Pending && s != Skipped }); i >= 0 && v.steps[i].status.halted() {
		return v.steps[i].status
	}
	return Done
}

// Abort closes the file for an agent that failed, was interrupted or was
// killed. The open step and the run are FAILED, and a row in Errors gives the
// cause and where to resume. A run that the agent had declared DONE stays so.
func (f *File) Abort(cause string, now time.Time) error {
	if !f.started() {
		return ErrNotStarted
	}
	cause = cmp.Or(markdown.OneLine(cause), "the agent ended before it had finished")
	repeat := f.status == Failed && len(f.failures) > 0 && f.failures[len(f.failures)-1].text(colName) == cause
	if f.status == Done || repeat {
		return f.Finish(now)
	}
	where, recovery := "", "No step is left; check the output files"
	steps := f.State().Steps
	if next := slices.IndexFunc(steps, func(s Step) bool { return !s.Status.finished() }); next >= 0 {
		s := steps[next]
		where, recovery = s.ID, fmt.Sprintf("Resume at step %d (%s)", s.Number, s.ID)
	}
	if open, err := f.open(true); err == nil {
		where = f.steps[open].id
	}
	f.moveRunning(Failed, now)
	f.logFailure(where, cause, recovery, now)
	f.accountForOutputs()
	f.commit(Failed, now)
	return nil
}

// moveRunning moves every running step. A sub-step left running by hand under
// any other step was never reported complete, so it returns to PENDING.
func (f *File) moveRunning(to Status, now time.Time) {
	for i := range f.steps {
		s := f.steps[i]
		if s.status.running() {
			f.move(i, to, now)
			continue
		}
		for _, sub := range s.subs {
			if sub.status.running() {
				sub.setStatus(Pending)
			}
		}
	}
}

func (f *File) accountForOutputs() {
	for _, r := range f.outputs {
		if r.status != Complete && !r.explained() {
			r.set(colNotes, noteUnfinishedOutput)
		}
		if stepStatus(r.text(colStatus)) == InProgress {
			r.setStatus(Partial)
		}
	}
}

// explained reports whether a row gives a reason, in its note or after its status.
func (r *row) explained() bool {
	_, prose := readStatus(r.text(colStatus))
	return prose != "" || r.text(colNotes) != ""
}

// Reopen takes back a DONE, for an agent that turns out not to have ended.
// The steps stay as they are. Any other run is left alone.
func (f *File) Reopen(now time.Time) {
	if f.started() && f.status == Done {
		f.commit(InProgress, now)
	}
}
