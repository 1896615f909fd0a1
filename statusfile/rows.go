package statusfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// A row is a line of any table, with the values that need parsing.
type row struct {
	*markdown.Row
	table        *table
	status       Status
	began, ended time.Time
}

type step struct {
	*row
	number    int
	id, title string

	subs       []*row
	subTable   *table
	subHeading *markdown.Block
	log        []transition
}

// A transition is a line such as "- 14:30:08 Platforms: in progress" under a
// table of sub-steps. The table itself has no room for times.
type transition struct {
	line   int
	at     time.Time
	name   string
	status Status
}

// text is for writing back, since it keeps bytes that are not UTF-8.
func (r *row) text(c column) string {
	if cell := r.Cell(r.table.index[c]); !markdown.Empty(cell) {
		return unmask(cell)
	}
	return ""
}

func (r *row) shown(c column) string { return markdown.Valid(r.text(c)) }

func (r *row) name(c column) string { return markdown.Unwrap(r.shown(c)) }

// placeholder reports whether the row only says that the table is empty.
func (r *row) placeholder() bool {
	for _, cell := range r.Cells {
		switch key := markdown.Key(cell); {
		case markdown.Empty(strings.Trim(cell, ":.…*_")):
		case key == "none", key == "none yet", key == "n a", key == "no errors":
		default:
			return false
		}
	}
	return true
}

func (f *File) readTables(blocks []placed) {
	// Sub-steps refer to steps, so they are read last wherever they stand.
	later := make([]placed, 0, len(blocks))
	subTables := map[int]*table{}
	for _, b := range blocks {
		if b.Kind == markdown.Text {
			later = append(later, b)
		}
		if b.Kind != markdown.Grid {
			continue
		}
		switch t := f.classify(b); {
		case t == nil:
		case t.part == partSubs:
			subTables[b.Line] = t
			later = append(later, b)
		case t.part == partSteps:
			f.readSteps(t)
		case t.part == partOutputs:
			f.outputs = append(f.outputs, f.readRows(t)...)
		case t.part == partErrors:
			f.failures = append(f.failures, f.readRows(t)...)
		default:
			f.decisions = append(f.decisions, f.readRows(t)...)
		}
	}
	if len(f.steps) == 0 && f.started() {
		f.readElsewhere(blocks)
	}
	var parent *step
	owners := owners{view: &f.view}
	for _, b := range later {
		switch {
		case b.Kind == markdown.Grid:
			parent = owners.of(b.above)
			f.readSubs(subTables[b.Line], parent, b.above)
		case parent != nil && b.above == parent.subHeading && f.readTransition(parent, b):
		default:
			f.checkStray(b, parent)
		}
	}
}

// classify gives a table's columns their roles, or returns nil if it is not ours.
func (v *view) classify(b placed) *table {
	keys := headerKeys(b.Table)
	p := b.part
	switch guess := partByColumns(keys); {
	case p == partHistory:
		return nil
	case guess != partOther && (p != partOther || !v.sections[guess].found):
		p = guess
	case p == partOther:
		return nil
	case p == partSummary:
		if v.sections[partSteps].found || !slices.Contains(keys, "status") {
			return nil
		}
		p = partSteps
	}
	if b.repeated {
		v.warn(b.Line, codeUnreadable, "a second %s section is not read; merge it into the first", b.part.title())
		return nil
	}
	t := newTable(b.Table, p, keys)
	if t.index[colName] < 0 && (p != partSteps || t.index[colID] < 0 && t.index[colNumber] < 0) {
		v.warn(b.Line, codeUnreadable, "cannot read this table; its first row should be %s", p.header()[0])
		return nil
	}
	t.elsewhere, v.tables[p] = b.part == partOther, t
	return t
}

func (v *view) readRows(t *table) []*row {
	hasStatus := t.part.titles()[colStatus] != ""
	if hasStatus && t.index[colStatus] < 0 {
		v.warn(t.Line, codeUnreadable, "this table has no Status column")
	}
	rows := make([]*row, 0, len(t.Rows))
	for _, line := range t.Rows {
		r := &row{Row: line, table: t}
		if r.placeholder() {
			continue
		}
		if r.Overflow && t.index[colNotes] != len(t.Header)-1 {
			v.warn(r.Line, codeUnreadable, `more cells than columns; write a pipe in text as \|`)
		}
		r.began = v.readTime(r.text(colStarted), r.Line)
		r.ended = v.readTime(r.text(colCompleted), r.Line)
		if hasStatus {
			read, choices := stepStatus, stepStatuses
			if t.part == partOutputs {
				read, choices = outputStatus, "NOT_STARTED, PARTIAL or COMPLETE"
			}
			r.status = read(r.text(colStatus))
			if r.status == Unknown && t.index[colStatus] >= 0 {
				v.warn(r.Line, codeUnreadable, "cannot read the status %q; write %s", r.text(colStatus), choices)
			}
		}
		rows = append(rows, r)
	}
	return rows
}

func (v *view) readSteps(t *table) {
	seen := map[string]int{}
	for _, r := range v.readRows(t) {
		s := &step{row: r, number: len(v.steps) + 1}
		if n, ok := markdown.Number(r.text(colNumber)); ok {
			s.number = n
		} else if r.text(colNumber) != "" {
			v.warn(r.Line, codeUnreadable, "the step number %q is not a whole number", r.text(colNumber))
		}
		s.id = r.name(colID)
		if s.id == "" {
			s.id = cmp.Or(markdown.Slug(r.name(colName)), strconv.Itoa(s.number))
		} else if line, ok := seen[s.id]; ok {
			v.warn(r.Line, codeUnreadable, "the step id %q is also on line %d", s.id, line+1)
		}
		seen[s.id] = r.Line
		s.title = cmp.Or(r.name(colName), s.id)
		v.steps = append(v.steps, s)
	}
}

// checkStray warns of rows and list items that stand where a table should.
func (v *view) checkStray(b placed, parent *step) {
	if b.part == partSummary || b.part >= partHistory || b.repeated || b.Text[0] == '>' {
		return
	}
	text, bullet := markdown.CutBullet(b.Text)
	key := markdown.Key(text)
	tabled := [partHistory]bool{
		partSteps: len(v.steps)+len(v.checklist) > 0, partSubs: parent != nil && parent.subHeading == b.above,
		partOutputs: len(v.outputs) > 0, partErrors: len(v.failures) > 0, partDecisions: len(v.decisions) > 0,
	}[b.part]
	none := key == "" || key == "n a" || strings.HasPrefix(key, "none") || strings.HasPrefix(key, "no ")
	rowLike := strings.Count(text, "|") > 1 || strings.Count(text, "\t") > 1
	if !bullet && rowLike || bullet && !tabled && !none {
		v.warn(b.Line, codeUnreadable, "not read: %s takes a table that begins %s", b.part.title(), b.part.header()[0])
	}
}
