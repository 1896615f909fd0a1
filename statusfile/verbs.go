package statusfile

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// Begin opens a step, given by id or number, and completes any other that is
// IN_PROGRESS or RETRYING. It reopens a step of any status. The note is for the
// step that it completes; with none to complete, the opened step gets it.
func (f *File) Begin(step, previousNote string, now time.Time) error {
	if err := f.live(); err != nil {
		return err
	}
	i, err := f.find(step)
	if err != nil {
		return err
	}
	noted := i
	for j := range f.steps {
		if j != i && f.steps[j].status.running() {
			f.move(j, Complete, now)
			noted = j
		}
	}
	f.move(i, InProgress, now)
	if note := markdown.OneLine(previousNote); note != "" {
		f.steps[noted].set(colNotes, note)
	}
	f.commit(InProgress, now)
	return nil
}

// Sub adds or updates a sub-step of the open step, logs the time of a change of
// status, and counts the complete ones in the step's note. An empty detail
// keeps the old one.
func (f *File) Sub(name string, status Status, detail string, now time.Time) error {
	name, detail = cleanName(name), markdown.OneLine(detail)
	to := stepStatus(string(status))
	switch {
	case name == "":
		return errors.New("a sub-step needs a name")
	case to == Unknown:
		return fmt.Errorf("%q is no status for a sub-step; use %s", status, stepStatuses)
	}
	i, err := f.open(false)
	if err != nil {
		return err
	}
	s, key := f.steps[i], markdown.Key(f.steps[i].id)
	if slices.ContainsFunc(f.steps[:i], func(other *step) bool { return other.number == s.number && markdown.Key(other.id) == key }) {
		return fmt.Errorf("line %d: this step cannot be told from another; give it its own number and id", s.Line+1)
	}
	if s.subTable == nil {
		f.appendTo(partSubs, append([]string{"### " + subHeading(s)}, partSubs.header()...)...)
		s = f.steps[i]
	}
	changed := true
	if j := named(s.subs, name); j >= 0 {
		changed = s.subs[j].status != to
		s.subs[j].update(to, detail)
	} else {
		f.appendRow(s.subTable, cells{colName: name, colStatus: string(to), colNotes: detail})
		s = f.steps[i]
	}
	s.count()
	if j := named(s.subs, name); changed && j >= 0 {
		f.logSubs(s, s.subs[j:j+1], now)
	}
	f.commit(InProgress, now)
	return nil
}

func named(rows []*row, name string) int {
	return slices.IndexFunc(rows, func(r *row) bool { return r.name(colName) == name })
}

func (r *row) update(status Status, detail string) {
	r.setStatus(status)
	if detail != "" {
		r.set(colNotes, detail)
	}
}

// Skip marks a step, given by id or number, SKIPPED. The reason is required.
func (f *File) Skip(step, reason string, now time.Time) error {
	reason = markdown.OneLine(reason)
	if reason == "" {
		return errors.New("a skip needs a reason")
	}
	if err := f.live(); err != nil {
		return err
	}
	i, err := f.find(step)
	if err != nil {
		return err
	}
	if f.steps[i].status == Complete {
		return fmt.Errorf("step %q is already COMPLETE", f.steps[i].id)
	}
	status, halted := f.status, f.steps[i].status.halted()
	f.move(i, Skipped, now)
	f.steps[i].set(colNotes, reason)
	if halted {
		status = f.settled()
	}
	f.commit(status, now)
	return nil
}

// Fail makes the open step and the run FAILED, and adds a row to Errors. The
// details are required.
func (f *File) Fail(details, recovery string, now time.Time) error {
	return f.fail(Failed, details, recovery, now)
}

// Retry is like [File.Fail], but the step is RETRYING and the run IN_PROGRESS.
func (f *File) Retry(details, recovery string, now time.Time) error {
	return f.fail(Retrying, details, recovery, now)
}

func (f *File) fail(to Status, details, recovery string, now time.Time) error {
	details = markdown.OneLine(details)
	if details == "" {
		return errors.New("a failure needs its details")
	}
	i, err := f.open(true)
	if err != nil {
		return err
	}
	f.move(i, to, now)
	f.logFailure(f.steps[i].id, details, markdown.OneLine(recovery), now)
	if to == Retrying {
		f.commit(InProgress, now)
		return nil
	}
	f.moveRunning(Failed, now)
	f.commit(Failed, now)
	return nil
}

func (f *File) logFailure(step, details, recovery string, now time.Time) {
	f.appendRow(f.tableFor(partErrors), cells{colStarted: f.stamp(now), colID: step, colName: details, colNotes: recovery})
}

// Block makes the open step and the run BLOCKED. The reason is required.
func (f *File) Block(reason string, now time.Time) error {
	reason = markdown.OneLine(reason)
	if reason == "" {
		return errors.New("a block needs its blocker as the reason")
	}
	i, err := f.open(true)
	if err != nil {
		return err
	}
	f.move(i, Blocked, now)
	f.steps[i].set(colNotes, reason)
	f.commit(Blocked, now)
	return nil
}

// Output adds or updates an output file. An empty detail keeps the old one,
// unless the status changes: "sections 1-5 of 10" is untrue of a complete file.
func (f *File) Output(file string, status Status, detail string, now time.Time) error {
	file, detail = cleanName(file), markdown.OneLine(detail)
	to := outputStatus(string(status))
	switch {
	case file == "":
		return errors.New("an output needs a file name")
	case to != NotStarted && to != Partial && to != Complete:
		return fmt.Errorf("%q is no status for an output file; use NOT_STARTED, PARTIAL or COMPLETE", status)
	case !f.started():
		return ErrNotStarted
	}
	if i := named(f.outputs, file); i >= 0 {
		if f.outputs[i].status != to {
			f.outputs[i].set(colNotes, "")
		}
		f.outputs[i].update(to, detail)
	} else {
		f.appendRow(f.tableFor(partOutputs), cells{colName: file, colStatus: string(to), colNotes: detail})
	}
	if f.status == Done {
		f.accountForOutputs()
	}
	f.commit(f.status, now)
	return nil
}

// Decide adds a row to the Decision Log. The reasoning is required.
func (f *File) Decide(decision, reasoning string, now time.Time) error {
	decision, reasoning = markdown.OneLine(decision), markdown.OneLine(reasoning)
	switch {
	case decision == "" || reasoning == "":
		return errors.New("a decision needs both what was decided and why")
	case !f.started():
		return ErrNotStarted
	}
	f.appendRow(f.tableFor(partDecisions), cells{colStarted: f.stamp(now), colName: decision, colNotes: reasoning})
	f.commit(f.status, now)
	return nil
}
