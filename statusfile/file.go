// Package statusfile reads and edits agent status files: Markdown with a
// summary and tables of steps, sub-steps, output files, errors and decisions.
//
// Parsing is lossless. [File.Bytes] returns the input byte for byte, and an
// edit changes only its own rows. Files written by hand may spell things in
// many ways; whatever could mean two things is listed by [File.Warnings].
//
// People find stalls and failures by searching these files for IN_PROGRESS
// and FAILED, so edits keep both words out of everything but a status that
// holds now. Text is stored on one line and is not checked for secrets.
//
// Nothing here reads a clock for a timestamp: every edit is given the time.
package statusfile

import (
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

const maxSize = 4 << 20

const errTooLarge constError = "over the limit of 4 MiB for a status file; move its earlier runs elsewhere"

// A File is one status file. The zero value is an empty file, ready for
// [File.Start]. An edit that returns an error has changed nothing. A File is
// not safe for concurrent use.
type File struct {
	doc markdown.Doc
	view
}

// State is what a file says about its current run. Its lists are never nil,
// and a time is nil where the file has none.
type State struct {
	Agent       string     `json:"agent"`
	Feature     string     `json:"feature"`
	Phase       string     `json:"phase"`
	Status      Status     `json:"status"`
	Started     *time.Time `json:"started"`
	LastUpdated *time.Time `json:"lastUpdated"`
	Steps       []Step     `json:"steps"`
	Outputs     []Output   `json:"outputs"`
	Errors      []Failure  `json:"errors"`
	Decisions   []Decision `json:"decisions"`
}

// A Step is a row of the Steps table.
type Step struct {
	Number    int        `json:"number"`
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Status    Status     `json:"status"`
	Started   *time.Time `json:"started"`
	Completed *time.Time `json:"completed"`
	Notes     string     `json:"notes"`
	SubSteps  []SubStep  `json:"subSteps"`
}

// A SubStep is a row of a step's table under Sub-Step Detail.
type SubStep struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// An Output is a row of the Output Files table.
type Output struct {
	File   string `json:"file"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A Failure is a row of the Errors table. It stays there after a recovery.
type Failure struct {
	Timestamp *time.Time `json:"timestamp"`
	Step      string     `json:"step"`
	Error     string     `json:"error"`
	Recovery  string     `json:"recovery"`
}

// A Decision is a row of the Decision Log.
type Decision struct {
	Timestamp *time.Time `json:"timestamp"`
	Decision  string     `json:"decision"`
	Reasoning string     `json:"reasoning"`
}

// Parse reads a status file in UTF-8, or in UTF-16 with a byte order mark. Bytes
// that are not UTF-8 stay in the file, and are U+FFFD in what it reports. Parse
// fails only for data over 4 MiB and for what is no status file at all. Blank
// data gives an empty file.
func Parse(data []byte) (*File, error) { return parse(data, time.Time{}) }

func parse(data []byte, written time.Time) (*File, error) {
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	doc, err := markdown.Decode(data)
	if err != nil {
		return nil, err
	}
	f := &File{doc: *doc, view: view{written: written}}
	f.read()
	if !f.started() {
		for i := range doc.Len() {
			if !doc.Blank(i) {
				return nil, fmt.Errorf("line %d: not a status file: it has no Status line and no Steps table", i+1)
			}
		}
	}
	return f, nil
}

// Bytes returns the file in the encoding and with the line endings it came in.
func (f *File) Bytes() []byte { return f.doc.Bytes() }

// State returns a copy of the current run. Its Status is "" for an empty file.
func (f *File) State() State {
	s := State{
		Agent: f.agent, Feature: f.fields[fieldFeature].value, Phase: f.fields[fieldPhase].value,
		Status: f.status, Started: optional(f.startedAt), LastUpdated: optional(f.updatedAt),
		Steps: make([]Step, 0, len(f.steps)), Outputs: []Output{}, Errors: []Failure{}, Decisions: []Decision{},
	}
	for _, st := range f.steps {
		subs := []SubStep{}
		for _, sub := range st.subs {
			subs = append(subs, SubStep{sub.name(colName), sub.status, sub.shown(colNotes)})
		}
		s.Steps = append(s.Steps, Step{
			Number: st.number, ID: st.id, Name: st.title, Status: st.status, Notes: st.shown(colNotes),
			Started: optional(st.began), Completed: optional(st.ended), SubSteps: subs,
		})
	}
	for _, listed := range f.checklist {
		listed.SubSteps = slices.Clone(listed.SubSteps)
		s.Steps = append(s.Steps, listed)
	}
	for _, r := range f.outputs {
		s.Outputs = append(s.Outputs, Output{r.name(colName), r.status, r.shown(colNotes)})
	}
	for _, r := range f.failures {
		s.Errors = append(s.Errors, Failure{optional(r.began), r.name(colID), r.shown(colName), r.shown(colNotes)})
	}
	for _, r := range f.decisions {
		s.Decisions = append(s.Decisions, Decision{optional(r.began), r.shown(colName), r.shown(colNotes)})
	}
	return s
}

// Warnings lists the lines that could not be read, in order. Such a status is
// [Unknown] and such a time is nil.
func (f *File) Warnings() []Problem { return sorted(slices.Clone(f.warnings)) }

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
