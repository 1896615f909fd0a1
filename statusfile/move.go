package statusfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

const (
	noteUnreported = "open when the agent ended; never reported complete"
	countSuffix    = " sub-steps complete"
)

// move gives a step a new status with the times that go with it, and takes its
// sub-steps along. The lines that it logs appear with the next File.read.
func (f *File) move(i int, to Status, now time.Time) {
	s := f.steps[i]
	from := s.status
	s.setStatus(to)
	switch {
	case to == Pending:
		s.set(colCompleted, dash)
	case to.finished():
		s.set(colCompleted, f.stamp(now))
	case to.running():
		if from == Pending || from.finished() || s.text(colStarted) == "" {
			s.set(colStarted, f.stamp(now))
		}
		s.set(colCompleted, dash)
	}
	switch note := s.text(colNotes); {
	case from == to || note == "":
	case from == Blocked || from == Skipped:
		s.set(colNotes, "was "+from.prose()+": "+note)
	case strings.HasSuffix(note, noteUnreported):
		s.set(colNotes, strings.TrimSuffix(strings.TrimSuffix(note, noteUnreported), "; "))
	}
	f.moveSubs(i, from, to, now)
}

func (f *File) moveSubs(i int, from, to Status, now time.Time) {
	s := f.steps[i]
	var moved []*row
	for _, sub := range s.subs {
		next := sub.status
		switch {
		case sub.status.running() && to != InProgress:
			next = to
		case sub.status.halted() && from != to && (to == Pending || to.running() && from != Pending):
			next = Pending
		case sub.status == Failed && to.finished():
			// Still true of the sub-step, but no longer something to search for.
			sub.setRaw(colStatus, Failed.prose())
		}
		if next != sub.status {
			sub.setStatus(next)
			moved = append(moved, sub)
		}
	}
	if len(moved) > 0 {
		if strings.Contains(s.text(colNotes), countSuffix) {
			s.count()
		}
		f.logSubs(s, moved, now)
	}
}

// count puts the number of complete sub-steps in the note, beside what else it says.
func (s *step) count() {
	complete := 0
	for _, sub := range s.subs {
		if sub.status == Complete {
			complete++
		}
	}
	others := slices.DeleteFunc(strings.Split(s.text(colNotes), "; "), func(clause string) bool {
		return clause == "" || strings.HasSuffix(clause, countSuffix) && clause[0] >= '0' && clause[0] <= '9'
	})
	s.set(colNotes, strings.Join(append(others, fmt.Sprintf("%d of %d%s", complete, len(s.subs), countSuffix)), "; "))
}

func (f *File) logSubs(s *step, subs []*row, now time.Time) {
	at, lines := s.subTable.End, []string{""}
	if n := len(s.log); n > 0 && s.log[n-1].line > at {
		at, lines = s.log[n-1].line+1, nil
	}
	for _, sub := range subs {
		lines = append(lines, fmt.Sprintf("- %s %s: %s", f.stamp(now), mask(sub.name(colName)), sub.status.prose()))
	}
	f.doc.Queue(at, lines...)
}

func subHeading(s *step) string { return fmt.Sprintf("Step %d — %s", s.number, mask(s.id)) }

// find returns the index of the step with an id, or else with a number.
func (f *File) find(ref string) (int, error) {
	if len(f.checklist) > 0 {
		return 0, f.errChecklist()
	}
	ref = cleanName(ref)
	number, numeric := markdown.Number(ref)
	for _, matches := range []func(*step) bool{
		func(s *step) bool { return s.id == ref },
		func(s *step) bool { return strings.EqualFold(s.id, ref) },
		func(s *step) bool { return numeric && s.number == number },
	} {
		i := slices.IndexFunc(f.steps, matches)
		if i < 0 {
			continue
		}
		if j := slices.IndexFunc(f.steps[i+1:], matches); j >= 0 {
			return 0, fmt.Errorf("%q names the steps on lines %d and %d", ref, f.steps[i].Line+1, f.steps[i+1+j].Line+1)
		}
		return i, nil
	}
	// An agent may be shown this, so it stays short whatever the file holds.
	const mostListed = 200
	var ids []string
	for _, s := range f.steps[:min(len(f.steps), mostListed)] {
		ids = append(ids, fmt.Sprintf("%.80s", s.id))
	}
	return 0, fmt.Errorf("no step %q; give a number or one of: %s", ref, strings.Join(ids, ", "))
}

// last returns the index of the last step whose status passes a test, or -1.
func (v *view) last(test func(Status) bool) int {
	for i, s := range slices.Backward(v.steps) {
		if test(s.status) {
			return i
		}
	}
	return -1
}

// open returns the index of the running step. With orHalted, the step that
// the run failed or is blocked on will do.
func (f *File) open(orHalted bool) (int, error) {
	if err := f.live(); err != nil {
		return 0, err
	}
	if len(f.checklist) > 0 {
		return 0, f.errChecklist()
	}
	i := f.last(Status.running)
	if i < 0 && orHalted && f.status.halted() {
		i = f.last(func(s Status) bool { return s == f.status })
	}
	if i < 0 {
		return 0, errors.New("no step is open; begin one first")
	}
	return i, nil
}

// ErrNotStarted is returned by an edit of an empty file, other than a start.
var ErrNotStarted error = constError("no run has been started")

type constError string

func (e constError) Error() string { return string(e) }

func (f *File) live() error {
	switch {
	case !f.started():
		return ErrNotStarted
	case f.status == Done:
		return errors.New("this run is DONE; start a new one")
	}
	return nil
}

// settled returns the status of the run after steps have moved: a failure or
// block holds only while nothing runs and a step still has it.
func (v *view) settled() Status {
	if v.status.halted() && v.last(Status.running) < 0 && v.last(func(s Status) bool { return s == v.status }) >= 0 {
		return v.status
	}
	return InProgress
}
