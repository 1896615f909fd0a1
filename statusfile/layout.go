package statusfile

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// A part is one of a file's sections, in the order that they are written.
type part int

const (
	partSummary part = iota
	partSteps
	partSubs
	partOutputs
	partErrors
	partDecisions
	partHistory
	partOther
)

func (p part) title() string {
	return [...]string{"Summary", "Steps", "Sub-Step Detail", "Output Files", "Errors", "Decision Log", "Earlier Runs"}[p]
}

func partOf(heading string) part {
	heading, _, _ = strings.Cut(heading, "(")
	switch strings.TrimLeft(markdown.Key(heading), "0123456789 ") {
	case "summary", "overview", "status":
		return partSummary
	case "steps", "progress", "progress steps", "step status":
		return partSteps
	case "sub step detail", "sub step details", "substep detail", "substep details", "sub steps", "substeps":
		return partSubs
	case "output files", "outputs", "output":
		return partOutputs
	case "errors", "error log":
		return partErrors
	case "decision log", "decisions", "key decisions":
		return partDecisions
	case "earlier runs":
		return partHistory
	}
	return partOther
}

// A column is a role that cells play. Every table has a subject (colName: the
// step's name, the file, the error) and a remark on it (colNotes).
type column int

const (
	colNumber column = iota
	colID
	colName
	colStatus
	colStarted
	colCompleted
	colNotes
	columnCount
)

// cells holds a value for each column.
type cells [columnCount]string

// titles returns the titles that we write; a column without one is not used.
func (p part) titles() cells {
	switch p {
	case partSteps:
		return cells{"#", "Step ID", "Name", "Status", "Started", "Completed", "Notes"}
	case partSubs:
		return cells{colName: "Sub-step", colStatus: "Status", colNotes: "Detail"}
	case partOutputs:
		return cells{colName: "File", colStatus: "Status", colNotes: "Detail"}
	case partErrors:
		return cells{colStarted: "Timestamp", colID: "Step", colName: "Error", colNotes: "Recovery"}
	}
	return cells{colStarted: "Timestamp", colName: "Decision", colNotes: "Reasoning"}
}

func (p part) header() []string {
	titles := p.titles()
	order := titles[:]
	if p >= partErrors {
		order = []string{titles[colStarted], titles[colID], titles[colName], titles[colNotes]}
	}
	return markdown.FormatHeader(slices.DeleteFunc(order, func(t string) bool { return t == "" })...)
}

// aliases returns the titles that a column is read under, the best first.
func (p part) aliases(c column) []string {
	switch {
	case p.titles()[c] == "":
		return nil
	case c == colNumber:
		return []string{"#", "no", "nr", "num", "number", "step no", "step number", "step #"}
	case c == colID:
		return []string{"step id", "stepid", "id", "step"}
	case c == colStatus:
		return []string{"status", "state"}
	case c == colStarted:
		return []string{"started", "timestamp", "start", "started at", "start time", "time", "when"}
	case c == colCompleted:
		return []string{"completed", "finished", "ended", "end", "completed at", "end time"}
	case c == colNotes:
		return []string{"recovery", "reasoning", "notes", "detail", "details", "note", "comment", "comments",
			"reason", "rationale", "why", "recovery action", "resolution", "action"}
	}
	return [...][]string{
		partSteps:     {"name", "step name", "step", "description", "task", "title"},
		partSubs:      {"sub step", "substep", "sub steps", "name", "step", "task", "item"},
		partOutputs:   {"file", "files", "path", "file name", "filename", "output", "name"},
		partErrors:    {"error", "errors", "description", "message", "issue"},
		partDecisions: {"decision", "decisions", "choice"},
	}[p]
}

// A table is a Markdown table whose columns have been given roles.
type table struct {
	*markdown.Table
	part  part
	index [columnCount]int // -1 where the column was dropped
	// elsewhere marks steps under a heading of the writer's own. No row of them is removed.
	elsewhere bool
}

func headerKeys(t *markdown.Table) []string {
	keys := make([]string, len(t.Header))
	for i, title := range t.Header {
		keys[i] = markdown.Key(title)
		if strings.Contains(title, "#") {
			keys[i] = strings.TrimSpace(keys[i] + " #")
		}
	}
	return keys
}

func newTable(t *markdown.Table, p part, keys []string) *table {
	if i := slices.Index(keys, "step"); p == partSteps && i >= 0 && len(t.Rows) > 0 && !slices.Contains(keys, "#") {
		if _, numeric := markdown.Number(t.Rows[0].Cell(i)); numeric {
			keys[i] = "#"
		}
	}
	out := &table{Table: t, part: p}
	for c := range columnCount {
		out.index[c] = -1
		for _, alias := range p.aliases(c) {
			if i := slices.Index(keys, alias); i >= 0 {
				out.index[c], keys[i] = i, ""
				break
			}
		}
	}
	return out
}

// partByColumns recognises a table whose heading is missing or unusual.
func partByColumns(keys []string) part {
	has := func(a, b string) bool { return slices.Contains(keys, a) && slices.Contains(keys, b) }
	switch {
	case has("sub step", "status"), has("substep", "status"):
		return partSubs
	case has("step id", "status"):
		return partSteps
	case has("file", "status"):
		return partOutputs
	case has("error", "recovery"):
		return partErrors
	case has("decision", "reasoning"):
		return partDecisions
	}
	return partOther
}

// A field is one line of the Summary.
type field int

const (
	fieldAgent field = iota
	fieldPhase
	fieldFeature
	fieldStatus
	fieldStarted
	fieldUpdated
	fieldDuration
	fieldNote
	fieldCount
)

func (f field) title() string {
	return [...]string{"Agent", "Phase", "Feature", "Status", "Started", "Last Updated", "Duration", "Closing Note"}[f]
}

func fieldOf(label string) (field, bool) {
	switch markdown.Key(label) {
	case "agent", "agent name":
		return fieldAgent, true
	case "phase":
		return fieldPhase, true
	case "feature":
		return fieldFeature, true
	case "status", "overall status":
		return fieldStatus, true
	case "started", "started at", "start", "start time":
		return fieldStarted, true
	case "last updated", "lastupdated", "last update", "updated", "updated at":
		return fieldUpdated, true
	case "duration", "elapsed":
		return fieldDuration, true
	case "closing note":
		return fieldNote, true
	}
	return 0, false
}
