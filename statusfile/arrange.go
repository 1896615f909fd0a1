package statusfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// SetSteps makes the Steps table follow a list that changes during the run,
// such as a todo list. It uses the ID, Name and Status (PENDING, IN_PROGRESS or
// COMPLETE; empty keeps the old one) of each step.
//
// A row whose status is unchanged keeps its times. One that is SKIPPED, FAILED,
// BLOCKED or RETRYING says more than a list can, and gives way only to
// COMPLETE. A row that the list lacks goes, unless it records an outcome or has
// sub-steps. An unchanged list changes nothing.
func (f *File) SetSteps(steps []Step, now time.Time) error {
	if err := f.live(); err != nil {
		return err
	}
	steps, err := cleanSteps(steps)
	if err != nil {
		return err
	}
	want := map[string]Status{}
	for _, s := range steps {
		if !slices.Contains([]Status{"", Pending, InProgress, Complete}, s.Status) {
			return fmt.Errorf("step %q: a list can make a step PENDING, IN_PROGRESS or COMPLETE, not %s", s.ID, s.Status)
		}
		want[s.ID] = s.Status
	}
	before := f.Bytes()
	f.adoptChecklist()
	f.arrange(steps, now)
	status := f.status
	for i := range f.steps {
		from, to := f.steps[i].status, want[f.steps[i].id]
		listed := from == Pending || from == InProgress || from == Complete
		if to == "" || to == from || !listed && to != Complete {
			continue
		}
		f.move(i, to, now)
		if to == Pending {
			f.steps[i].set(colStarted, dash)
		}
		status = f.settled()
	}
	if !slices.Equal(before, f.Bytes()) {
		f.commit(status, now)
	}
	return nil
}

// cleanSteps returns a copy of steps as they will be read back, numbered.
func cleanSteps(steps []Step) ([]Step, error) {
	first := 1
	if len(steps) > 1 && steps[0].Number == 0 && steps[1].Number == 1 {
		first = 0
	}
	out := make([]Step, len(steps))
	taken := map[string]bool{}
	for i, s := range steps {
		id, name := cleanName(s.ID), cleanName(s.Name)
		switch {
		case id == "" && name == "":
			return nil, errors.New("a step needs an id or a name")
		case id != "" && taken[id]:
			return nil, fmt.Errorf("two steps have the id %q", id)
		}
		out[i], taken[id] = Step{Number: first + i, ID: id, Name: cmp.Or(name, id), Status: s.Status}, true
	}
	// An id that is made from a name gives way to those that were given.
	copies := map[string]int{}
	for i, s := range out {
		if s.ID != "" {
			continue
		}
		slug := cmp.Or(markdown.Slug(s.Name), "step")
		for s.ID = slug; taken[s.ID]; s.ID = slug + "-" + strconv.Itoa(copies[slug]+1) {
			copies[slug]++
		}
		out[i], taken[s.ID] = s, true
	}
	return out, nil
}

// arrange orders the rows as steps, adding PENDING ones. Rows that are worth
// keeping although steps lacks them come first.
func (f *File) arrange(steps []Step, now time.Time) {
	names := map[string]string{}
	for _, s := range steps {
		names[s.ID] = s.Name
	}
	for i := range f.steps {
		s := f.steps[i]
		name, wanted := names[s.id]
		switch {
		case wanted && name != s.title:
			s.set(colID, cmp.Or(s.text(colID), s.id)) // it may have been derived from the old name
			s.set(colName, name)
		case !wanted && len(s.subs) > 0 && !s.status.finished() && !s.status.halted():
			f.move(i, Skipped, now)
			f.steps[i].set(colNotes, "dropped from the plan")
		}
	}
	if f.doc.Settle() {
		f.read()
	}
	last := f.tableFor(partSteps)
	var order []Step
	old := map[string]*step{}
	for _, s := range f.steps {
		old[s.id] = s
		if _, wanted := names[s.id]; !wanted && (s.status.finished() || s.status.halted() || s.table.elsewhere) {
			order = append(order, Step{ID: s.id})
		}
	}
	first := 1
	if len(order) == 0 && len(steps) > 0 {
		first = steps[0].Number
	}
	order = append(order, steps...)

	// Rows fill the places of the old ones, which may be in several tables.
	// Columns are added first: that rewrites rows, which are then copied.
	tableAt := func(i int) *table {
		if i < len(f.steps) {
			return f.steps[i].table
		}
		return last
	}
	values := make([]cells, len(order))
	for i, want := range order {
		s := old[want.ID]
		values[i] = cells{"", want.ID, want.Name, string(Pending), dash, dash, ""}
		if s != nil {
			values[i] = cells{"", cmp.Or(s.text(colID), s.id), cmp.Or(s.text(colName), s.title),
				s.text(colStatus), s.text(colStarted), s.text(colCompleted), s.text(colNotes)}
		}
		if s == nil || s.table != tableAt(i) {
			for c, value := range values[i] {
				tableAt(i).need(column(c), value)
			}
		}
	}
	lines := make([]string, len(order))
	for i, want := range order {
		s := old[want.ID]
		if s != nil {
			f.renumber(s, first+i)
		}
		if s != nil && s.table == tableAt(i) {
			lines[i] = f.doc.Line(s.Line)
			continue
		}
		values[i][colNumber] = strconv.Itoa(first + i)
		lines[i] = tableAt(i).format(values[i])
	}
	var spare []int
	for i, s := range f.steps {
		if i < len(lines) {
			f.doc.SetLine(s.Line, lines[i])
		} else {
			spare = append(spare, s.Line)
		}
	}
	f.doc.Remove(spare)
	if len(lines) > len(f.steps) {
		f.doc.Splice(last.End, 0, lines[len(f.steps):]...)
	}
	f.read()
}

func (f *File) renumber(s *step, number int) {
	if s.number == number {
		return
	}
	s.number = number
	s.set(colNumber, strconv.Itoa(number))
	if h := s.subHeading; h != nil && partOf(h.Text) == partOther {
		f.doc.SetLine(h.Line, strings.Repeat("#", min(h.Level, 6))+" "+subHeading(s))
	}
}
