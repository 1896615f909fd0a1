package statusfile

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// A view is what the lines of a file mean, and where each thing is. Setting a
// cell keeps it true; after adding or removing lines, call File.read.
type view struct {
	agent                string
	status               Status
	startedAt, updatedAt time.Time
	// written is the file's modification time, if known. It dates the times of
	// a file that gives no date at all, which undated has then warned of.
	written time.Time
	undated bool

	fields    [fieldCount]fieldLine
	steps     []*step
	outputs   []*row
	failures  []*row
	decisions []*row
	// checklist holds the steps of a file that has them in no table. No edit changes it.
	checklist     []Step
	checklistLine int

	title    fieldLine
	sections [partOther]span
	tables   [partOther]*table // the last of each part
	warnings []Problem
}

type fieldLine struct {
	found bool
	line  int
	value string
}

// A span is a section from its heading up to, but not including, end.
type span struct {
	found      bool
	start, end int
}

// A placed block knows its section and the nearest heading or label above it.
type placed struct {
	*markdown.Block
	part     part
	repeated bool // an earlier section has the same title
	above    *markdown.Block
}

func (v *view) warn(line int, code, format string, args ...any) {
	v.warnings = append(v.warnings, Problem{line + 1, code, fmt.Sprintf(format, args...)})
}

func (v *view) started() bool { return v.fields[fieldStatus].found || v.tables[partSteps] != nil }

// read rebuilds the view from the lines, queued ones included.
func (f *File) read() {
	f.doc.Settle()
	f.view = view{written: f.written}
	blocks := f.place(f.doc.Blocks(), f.doc.Len())
	top := 0 // a line above the title is no field, if a Summary follows
	if f.sections[partSummary].start > f.title.line {
		top = f.title.line
	}
	for _, b := range blocks {
		if b.Kind == markdown.Text && b.part == partSummary && b.Line >= top {
			f.readField(b)
		}
	}
	started, updated := f.fields[fieldStarted], f.fields[fieldUpdated]
	// Either may be a time of day that takes its date from the other.
	f.updatedAt, _ = parseDate(bareTime(updated.value), time.Local)
	f.startedAt = f.readTime(started.value, started.line)
	f.updatedAt = f.readTime(updated.value, updated.line)
	f.readTables(blocks)

	f.agent = f.fields[fieldAgent].value
	if f.agent == "" {
		f.agent = f.title.value
	}
	switch status := f.fields[fieldStatus]; {
	case status.found:
		if strings.HasPrefix(status.value, "IN_PROGRESS / DONE / ") {
			f.warn(status.line, codeTemplate, "the status is still the template's list; keep one of %s", status.value)
		} else if f.status == Unknown {
			f.warn(status.line, codeUnreadable, "cannot read the status %q; write IN_PROGRESS, DONE, FAILED or BLOCKED", status.value)
		}
	case f.started():
		f.status = Unknown
		f.warn(f.sections[partSummary].start, codeUnreadable, `the summary has no "- **Status:**" line`)
	}
}

// place assigns blocks to sections. What precedes the first section counts as
// the summary, whose heading is often left out.
func (v *view) place(blocks []markdown.Block, lines int) []placed {
	const labelLevel = 7
	out := make([]placed, 0, len(blocks))
	current, level, repeated := partSummary, 0, false
	var above *markdown.Block
	var open *span
	for i := range blocks {
		b := &blocks[i]
		if label, rest, ok := markdown.Label(b.Text); b.Kind == markdown.Text && ok && rest == "" {
			if _, _, isField := cutField(b.Text); !isField {
				b.Kind, b.Level, b.Text = markdown.Heading, labelLevel, label
			}
		}
		if b.Kind != markdown.Heading {
			out = append(out, placed{b, current, repeated, above})
			continue
		}
		above = b
		p := partOf(b.Text)
		name, isTitle := cutTitle(b.Text)
		if isTitle && !v.title.found {
			v.title = fieldLine{true, b.Line, name}
		}
		nested := b.Level > level && (level > 1 || level == 1 && current != partOther)
		switch {
		case p == partOther && (isTitle || b.Level == 1) && open == nil:
			current, level = partSummary, 0
			continue
		case p == partOther && (nested || b.Level == labelLevel),
			p == partOther && current == partSubs && strings.HasPrefix(markdown.Key(b.Text), "step "),
			nested && (current >= partHistory || v.sections[p].found):
			continue
		}
		if open != nil && open.end == lines {
			open.end = b.Line
		}
		current, level = p, b.Level
		repeated = p != partOther && v.sections[p].found
		if p != partOther && !repeated {
			open = &v.sections[p]
			*open = span{true, b.Line, lines}
		}
	}
	return out
}

func cutTitle(heading string) (agent string, ok bool) {
	if !strings.HasPrefix(markdown.Key(heading), "agent status") {
		return "", false
	}
	for i := 0; i+len("status") <= len(heading); i++ {
		if strings.EqualFold(heading[i:i+len("status")], "status") {
			agent = strings.TrimLeft(heading[i+len("status"):], " -–—:")
			break
		}
	}
	return markdown.Unwrap(markdown.Valid(unmask(agent))), true
}

// cutField reads "- **Status:** DONE", wherever the emphasis begins and ends.
func cutField(text string) (field, string, bool) {
	text, _ = markdown.CutBullet(text)
	colon := strings.IndexAny(text, ":：")
	if colon < 0 {
		return 0, "", false
	}
	_, size := utf8.DecodeRuneInString(text[colon:])
	label, value := text[:colon], text[colon+size:]
	which, ok := fieldOf(label)
	if !ok {
		return 0, "", false
	}
	if mark := label[:len(label)-len(strings.TrimLeft(label, "*_`"))]; mark != "" && !strings.HasSuffix(label, mark) {
		var closed bool
		value, closed = strings.CutPrefix(value, mark)
		if !closed {
			value = strings.Replace(value, mark, "", 1)
		}
	}
	return which, markdown.Unwrap(markdown.OneLine(unmask(value))), true
}

func (v *view) readField(b placed) {
	which, value, ok := cutField(b.Text)
	switch first := v.fields[which]; {
	case !ok:
	case !first.found:
		v.fields[which] = fieldLine{true, b.Line, value}
		if which == fieldStatus {
			v.status = runStatus(value)
		}
	case first.value != value && (which != fieldStatus || v.status != runStatus(value)):
		v.warn(b.Line, codeUnreadable, "a second %s, which differs from line %d; keep one", which.title(), first.line+1)
	}
}
