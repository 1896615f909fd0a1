package statusfile

import (
	"cmp"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

const dash = "—"

// prose spells a status so that it reads back but matches no search.
func (s Status) prose() string { return strings.ReplaceAll(strings.ToLower(string(s)), "_", " ") }

// cleanName returns a name as it will be read back.
func cleanName(name string) string { return markdown.Unwrap(markdown.OneLine(name)) }

// need adds a dropped column that a value has to go in. Times and numbers are
// not worth rewriting every row for.
func (t *table) need(c column, value string) {
	optional := c == colNumber || c == colStarted || c == colCompleted
	if t.index[c] < 0 && !optional && !markdown.Empty(value) {
		t.index[c] = t.AddColumn(t.part.titles()[c])
	}
}

func (r *row) setRaw(c column, value string) {
	r.table.need(c, value)
	if r.table.index[c] >= 0 {
		r.table.Set(r.Row, r.table.index[c], value)
	}
}

func (r *row) set(c column, text string) { r.setRaw(c, mask(text)) }

func (r *row) setStatus(s Status) {
	r.status = s
	r.setRaw(colStatus, string(s))
}

// format lays values out in the table's own column order.
func (t *table) format(values cells) string {
	for c, value := range values {
		t.need(column(c), value)
	}
	out := make([]string, len(t.Header))
	for c, value := range values {
		if column(c) != colStatus {
			value = mask(value)
		}
		if i := t.index[c]; i >= 0 {
			out[i] = value
		}
	}
	return markdown.FormatRow(out...)
}

func (f *File) splice(at, n int, lines ...string) {
	f.doc.Splice(at, n, lines...)
	f.read()
}

// appendRow adds a row to t, in place of its placeholder if it has one.
func (f *File) appendRow(t *table, values cells) {
	line := t.format(values)
	if len(t.Rows) == 1 && (&row{Row: t.Rows[0]}).placeholder() {
		f.splice(t.Rows[0].Line, 1, line)
		return
	}
	f.splice(t.End, 0, line)
}

// tableFor returns the table of a part, which it adds if need be.
func (f *File) tableFor(p part) *table {
	if f.tables[p] == nil {
		f.appendTo(p, p.header()...)
	}
	return f.tables[p]
}

// appendTo adds a paragraph at the end of a section. A missing section is
// added ahead of those that should follow it.
func (f *File) appendTo(p part, lines ...string) {
	at := f.sections[p].end
	if !f.sections[p].found {
		at = f.doc.Len()
		for _, later := range f.sections[p+1:] {
			if later.found {
				at = min(at, later.start)
			}
		}
		lines = append([]string{"## " + p.title()}, lines...)
	}
	for at > 0 && f.doc.Blank(at-1) {
		at--
	}
	if at < f.doc.Len() && !f.doc.Blank(at) {
		lines = append(lines, "")
	}
	f.splice(at, 0, append([]string{""}, lines...)...)
}

func formatField(which field, value string) string {
	if which != fieldStatus {
		value = mask(cmp.Or(value, dash))
	}
	return "**" + which.title() + ":** " + value
}

func (f *File) setField(which field, value string) {
	old := f.fields[which]
	if old.found {
		if old.value != value {
			line := f.doc.Line(old.line)
			text, _ := markdown.CutBullet(strings.TrimSpace(line))
			f.doc.SetLine(old.line, line[:strings.Index(line, text)]+formatField(which, value))
			f.fields[which].value = value
		}
		return
	}
	if value == "" {
		return
	}
	after := -1
	for _, other := range f.fields {
		if other.found {
			after = max(after, other.line)
		}
	}
	if line := "- " + formatField(which, value); after >= 0 {
		f.splice(after+1, 0, line)
	} else {
		f.appendTo(partSummary, line)
	}
}

// commit ends every edit: it sets the run's status and Last Updated, and makes
// the two searches answer rightly.
func (f *File) commit(status Status, now time.Time) {
	recovered := f.status == Failed && status != Failed
	ended := status == Done || status == Failed
	if !f.startedAt.IsZero() {
		now = now.In(f.startedAt.Location())
	}
	if status != Unknown {
		f.setField(fieldStatus, string(status))
	}
	f.setField(fieldUpdated, now.Format(time.RFC3339))
	switch {
	case ended:
		f.setDuration(now)
	case status == InProgress && f.status != InProgress:
		f.setField(fieldDuration, "")
	}
	f.read()
	// Only here does an edit reach beyond its rows, into text written by hand.
	if ended {
		f.hide(InProgress)
	}
	if (ended || recovered) && !f.Failing() {
		f.hide(Failed)
	}
}

func (f *File) setDuration(now time.Time) {
	if !f.startedAt.IsZero() {
		f.setField(fieldDuration, formatDuration(now.Sub(f.startedAt)))
	}
}

// hide masks a status word wherever it still stands.
func (f *File) hide(word Status) {
	changed := false
	for i := range f.doc.Len() {
		if line := f.doc.Line(i); strings.Contains(line, string(word)) {
			f.doc.SetLine(i, strings.ReplaceAll(line, string(word), mask(string(word))))
			changed = true
		}
	}
	if changed {
		f.read()
	}
}
