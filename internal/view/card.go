package view

import (
	"math"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
)

const (
	gutter = 2 // cells between a label and its value
	// minValue is the fewest cells worth giving to a sentence.
	minValue = 10
)

// field is one part of a check-in.
type field struct {
	label, value string
	keep         int // when lines are short, the lowest is dropped first
}

// Card is the check-in r of agent a: a header, then each field that is filled,
// wrapped under a hanging indent.
func (v View) Card(a meanwhile.Agent, r meanwhile.Report) []string {
	return v.card(a, r, v.room())
}

func (v View) card(a meanwhile.Agent, r meanwhile.Report, room int) []string {
	lines := []string{v.paint(bold, firstFit(room, v.headerForms(a, r)...))}
	column := v.valueColumn()
	for _, f := range v.fields(r) {
		if room-column >= minValue {
			lines = append(lines, v.fieldLines(f, room, math.MaxInt)...)
			continue
		}
		// Too narrow for two columns: the value goes under its label.
		lines = append(lines, v.paint(cyan, cut(f.label, room)))
		indent := strings.Repeat(" ", min(gutter, room/4))
		for _, line := range wrap(f.value, room-len(indent), math.MaxInt) {
			lines = append(lines, indent+line)
		}
	}
	return lines
}

// Field is a part of a check-in, as plain text of any width.
type Field struct{ Label, Value string }

// CardParts is the wording of a card, for a page to lay out.
func (v View) CardParts(a meanwhile.Agent, r meanwhile.Report) (header string, fields []Field) {
	for _, f := range v.fields(r) {
		fields = append(fields, Field{f.label, f.value})
	}
	return v.headerForms(a, r)[0], fields
}

// headerForms keeps the report's age longest: without it old words would pass
// for new ones.
func (v View) headerForms(a meanwhile.Agent, r meanwhile.Report) []string {
	name, elapsed := cut(v.Title(a), maxName), v.elapsed(a)
	var reported, ago string
	if age := v.age(r.At); age != "" {
		reported, ago = v.say("card.reported", "time", age), v.say("ago", "time", age)
	}
	forms := []string{
		Join(v.say("card.title"), name, elapsed, reported),
		Join(name, elapsed, reported),
		Join(name, reported),
	}
	for _, short := range shorter(name) {
		forms = append(forms, Join(short, ago))
	}
	return forms
}

// elapsed is how long a has run, or "" when that is unknown.
func (v View) elapsed(a meanwhile.Agent) string {
	if a.StartedAt.IsZero() || a.EndedAt.IsZero() {
		return v.age(a.StartedAt)
	}
	return v.rough(a.EndedAt.Sub(a.StartedAt))
}

func (v View) allFields(r meanwhile.Report) []field {
	return []field{
		{v.say("card.current"), clean(r.Current), 3},
		{v.say("card.why"), clean(r.Why), 0},
		{v.say("card.found"), clean(r.Found), 2},
		{v.say("card.next"), clean(r.Next), 1},
	}
}

func (v View) fields(r meanwhile.Report) []field {
	return slices.DeleteFunc(v.allFields(r), func(f field) bool { return f.value == "" })
}

// valueColumn allows for every label, so that cards line up with each other.
func (v View) valueColumn() int {
	widest := 0
	for _, f := range v.allFields(meanwhile.Report{}) {
		widest = max(widest, Cells(f.label))
	}
	return widest + gutter
}

// fieldLines is f in two columns and at most limit lines.
func (v View) fieldLines(f field, room, limit int) []string {
	column := max(v.valueColumn(), Cells(f.label)+1)
	if room <= column {
		return []string{cut(f.value, room)}
	}
	lines := wrap(f.value, room-column, limit)
	lead := v.paint(cyan, f.label) + strings.Repeat(" ", column-Cells(f.label))
	for i := range lines {
		lines[i] = lead + lines[i]
		lead = strings.Repeat(" ", column)
	}
	return lines
}

// squeeze lays fields out in at most limit lines, which must be one or more.
// Spare lines let long values wrap. With too few, neighbours share a line
// where both fit whole, and failing that a field is dropped.
func (v View) squeeze(fields []field, room, limit int) []string {
	if spare := limit - len(fields); spare >= 0 {
		var lines []string
		for _, f := range fields {
			wrapped := v.fieldLines(f, room, 1+spare)
			spare -= len(wrapped) - 1
			lines = append(lines, wrapped...)
		}
		return lines
	}
	var lines []string
	excess := len(fields) - limit
	for _, f := range fields {
		if last := len(lines) - 1; excess > 0 && last >= 0 {
			if shared := Join(lines[last], v.inline(f)); fits(shared, room) {
				lines[last] = shared
				excess--
				continue
			}
		}
		lines = append(lines, v.fieldLines(f, room, 1)...)
	}
	if excess == 0 {
		return lines
	}
	least := slices.MinFunc(fields, func(x, y field) int { return x.keep - y.keep })
	return v.squeeze(slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f == least }), room, limit)
}

// inline is f for the middle of a line, where only its label marks it as the
// agent's words.
func (v View) inline(f field) string {
	return v.labelled(v.paint(cyan, f.label), f.value)
}
