package statusfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Problem is something wrong at one line of a file.
type Problem struct {
	Line int `json:"line"` // counted from 1
	// Code is one of the following; later releases may add more.
	//
	//	unreadable   a status, row or table that could not be read
	//	template     a status that is still the list of choices
	//	timestamp    a time that is missing or could not be read
	//	no-updates   an empty file, or a stalled one in which no step ever began
	//	stale        a run that is IN_PROGRESS and has stalled
	//	left-open    a finished run that still holds IN_PROGRESS
	//	overwritten  a sign that earlier rows were lost
	//	no-details   a failure, skip, block or unfinished output without a reason
	Code    string `json:"code"`
	Message string `json:"message"`
}

const (
	codeUnreadable  = "unreadable"
	codeTemplate    = "template"
	codeTimestamp   = "timestamp"
	codeNoUpdates   = "no-updates"
	codeStale       = "stale"
	codeLeftOpen    = "left-open"
	codeOverwritten = "overwritten"
	codeNoDetails   = "no-details"
)

func sorted(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

// Failing reports whether a failure stands: of the run, of a step, or of a
// sub-step whose step is unfinished. In a file that only this package has
// written, that is exactly when a search for FAILED finds it.
func (f *File) Failing() bool {
	failed := func(r *row) bool { return r.status == Failed }
	return f.status == Failed || f.listed(func(s Status) bool { return s == Failed }) || slices.ContainsFunc(f.steps, func(s *step) bool {
		return failed(s.row) || !s.status.finished() && slices.ContainsFunc(s.subs, failed)
	})
}

// Check returns the file's warnings and its breaches of the protocol, in line
// order. A run is stale if it is IN_PROGRESS and was last updated before
// staleBefore.
func (f *File) Check(staleBefore time.Time) []Problem {
	if !f.started() {
		return []Problem{{1, codeNoUpdates, "the file is empty"}}
	}
	c := f.view // a copy, to collect problems beside the warnings
	c.warnings = slices.Clone(c.warnings)
	statusLine := f.fields[fieldStatus].line
	for _, which := range []field{fieldStarted, fieldUpdated} {
		if at := f.fields[which]; bareTime(at.value) == "" {
			c.warn(cmp.Or(at.line, statusLine), codeTimestamp, "%s is missing, so a stall cannot be seen", which.title())
		}
	}
	if f.status == InProgress && !f.updatedAt.IsZero() && f.updatedAt.Before(staleBefore) {
		c.warn(statusLine, codeStale, "IN_PROGRESS, but not updated since %s", f.updatedAt.Format(time.RFC3339))
		begun := func(s Status) bool { return s != Pending }
		if f.last(begun) < 0 && !f.listed(begun) {
			c.warn(statusLine, codeNoUpdates, "no step was ever begun")
		}
	}
	log := newErrorLog(&f.view)
	explained := func(s *step) bool { return s.status == Failed && s.explained() }
	if _, prose := readStatus(f.fields[fieldStatus].value); f.status == Failed && prose == "" &&
		len(log.names) == 0 && !slices.ContainsFunc(f.steps, explained) {
		c.warn(statusLine, codeNoDetails, "the run is FAILED, but Errors does not say why")
	}
	for i, s := range f.steps {
		c.checkStep(s, log.explains(s))
		if i == 0 && s.number > 1 || i > 0 && s.number > f.steps[i-1].number+1 {
			c.warn(s.Line, codeOverwritten, "the rows before step %d are gone; edit rows, do not replace the file", s.number)
		}
	}
	for _, r := range slices.Concat(f.failures, f.decisions) {
		if bareTime(r.text(colStarted)) == "" {
			c.warn(r.Line, codeTimestamp, "this row has no timestamp")
		}
	}
	for _, r := range f.outputs {
		if f.status == Done && r.status != Complete && !r.explained() {
			c.warn(r.Line, codeNoDetails, "the run is DONE, but %s is %s without a reason", r.name(colName), r.status)
		}
	}
	if f.status == Done || f.status == Failed {
		for _, line := range f.openLines() {
			c.warn(line, codeLeftOpen, "the run is %s, but this line still says IN_PROGRESS or RETRYING", f.status)
		}
	}
	return sorted(c.warnings)
}

func (v *view) checkStep(s *step, logged bool) {
	switch {
	case s.status == Complete && bareTime(s.text(colCompleted)) == "":
		v.warn(s.Line, codeTimestamp, "step %s is COMPLETE without a Completed time", s.id)
	case s.status.running() && bareTime(s.text(colStarted)) == "":
		v.warn(s.Line, codeTimestamp, "step %s is %s without a Started time", s.id, s.status)
	case !s.ended.IsZero() && s.ended.Before(v.startedAt.Add(-time.Minute)):
		v.warn(s.Line, codeOverwritten, "step %s ended before the run's Started, which must have been replaced", s.id)
	}
	switch {
	case s.explained():
	case s.status == Skipped, s.status == Blocked:
		v.warn(s.Line, codeNoDetails, "step %s is %s without a reason in Notes", s.id, s.status)
	case (s.status == Failed || s.status == Retrying) && !logged:
		v.warn(s.Line, codeNoDetails, "step %s is %s, but neither Errors nor its note says why", s.id, s.status)
	}
	for _, sub := range s.subs {
		if sub.status == Failed && s.status != Failed && !sub.explained() && !logged {
			v.warn(sub.Line, codeNoDetails, "sub-step %s is FAILED without a detail", sub.name(colName))
		}
	}
}

// An errorLog knows which steps the rows of Errors may explain. Their Step
// column is free text, so a row counts for any step unless it names another.
type errorLog struct {
	// names counts, for each text in that column, the steps that it fits.
	names   map[string]int
	general bool // one of them fits no step
}

func newErrorLog(v *view) errorLog {
	fits := map[string]int{}
	for _, s := range v.steps {
		fits[s.id]++
		fits[strconv.Itoa(s.number)]++
	}
	log := errorLog{names: map[string]int{}}
	for _, r := range v.failures {
		if name := r.name(colID); r.text(colName) != "" {
			log.names[name], log.general = fits[name], log.general || fits[name] == 0
		}
	}
	return log
}

func (l errorLog) explains(s *step) bool {
	return l.general || l.names[s.id] > 0 || l.names[strconv.Itoa(s.number)] == 1
}

// openLines returns the lines that a reader or a search takes for running work.
func (f *File) openLines() []int {
	var lines []int
	for _, s := range f.steps {
		for _, r := range append([]*row{s.row}, s.subs...) {
			if r.status.running() {
				lines = append(lines, r.Line)
			}
		}
	}
	for i := range f.doc.Len() {
		if strings.Contains(f.doc.Line(i), string(InProgress)) {
			lines = append(lines, i)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// A Transition is a sub-step's change of status.
type Transition struct {
	At      time.Time
	Step    string // the id of the step
	SubStep string
	Status  Status
}

// Transitions returns the logged changes of all sub-steps, step by step.
func (f *File) Transitions() []Transition {
	var all []Transition
	for _, s := range f.steps {
		for _, t := range s.log {
			if !t.at.IsZero() {
				all = append(all, Transition{t.at, s.id, t.name, t.status})
			}
		}
	}
	return all
}
