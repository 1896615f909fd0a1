package steps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/markdown"
	"github.com/meanwhile/meanwhile/internal/system/textfile"
	"github.com/meanwhile/meanwhile/statusfile"
)

// ErrNoStepTable means that a definition has no Progress Steps section.
var ErrNoStepTable error = noStepTable{}

type noStepTable struct{}

func (noStepTable) Error() string { return `no "## Progress Steps" section` }

// MaxDefinition is the size of the largest agent definition that is read.
const MaxDefinition = 4 << 20

// A Definition is the Progress Steps section of an agent's definition.
type Definition struct {
	// Modes has at least one entry. A table whose numbering restarts is another
	// mode; one whose numbering continues is a later pass of the same mode.
	Modes []Mode
	// Warnings name the lines that are not taken quite as they are written.
	Warnings []string

	ids map[string]bool // of the last mode
}

// A Mode is one way that an agent can run.
type Mode struct {
	Label string // the bold label or heading above its first table, if any
	Steps []statusfile.Step
}

// ReadDefinition is [ParseDefinition] for a file. Its errors leave the file to
// the caller to name.
func ReadDefinition(path string) (*Definition, error) {
	data, err := textfile.ReadBytes(path, MaxDefinition)
	if limit, ok := errors.AsType[textfile.TooLarge](err); ok {
		return nil, fmt.Errorf("%w for an agent definition", limit)
	}
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return ParseDefinition(data)
}

// ParseDefinition reads the step tables of an agent definition.
func ParseDefinition(data []byte) (*Definition, error) {
	doc, err := markdown.Decode(data)
	if err != nil {
		return nil, err
	}
	for i := range doc.Len() {
		if line := doc.Line(i); strings.Contains(line, "\x1b") { // pasted from a terminal
			doc.SetLine(i, redact.Plain(line))
		}
	}
	blocks := doc.Blocks()
	start := slices.IndexFunc(blocks, func(b markdown.Block) bool {
		title, _, _ := strings.Cut(b.Text, "(")
		return b.Kind == markdown.Heading && strings.TrimLeft(markdown.Key(title), "0123456789 ") == "progress steps"
	})
	if start < 0 {
		return nil, ErrNoStepTable
	}
	d, label := &Definition{}, ""
	// A subheading ends the section too, unless the first table stood under one.
	subheaded := false
	for _, b := range blocks[start+1:] {
		if b.Kind == markdown.Heading && b.Level > blocks[start].Level && (subheaded || len(d.Modes) == 0) {
			label, subheaded = b.Text, true
			continue
		}
		if b.Kind == markdown.Heading || b.Kind == markdown.Rule {
			break
		}
		if b.Kind == markdown.Grid {
			if err := d.addTable(b.Table, label); err != nil {
				return nil, err
			}
			label = ""
		} else if name, _, ok := strings.Cut(b.Text, ":"); ok && slices.Contains([]string{"sub steps", "substeps"}, markdown.Key(name)) {
			continue // free text, and no label
		} else if bold, _, ok := markdown.Label(b.Text); ok {
			label = bold
		} else if _, bullet := markdown.CutBullet(b.Text); !bullet && strings.Count(b.Text, "|") > 1 && !markdown.Introduces(b.Text) {
			return nil, fmt.Errorf("line %d: this row is outside the step table", b.Line+1)
		}
	}
	if len(d.Modes) == 0 {
		return nil, fmt.Errorf("line %d: Progress Steps has no table with the columns #, Step ID and Name", blocks[start].Line+1)
	}
	return d, nil
}

func (d *Definition) addTable(t *markdown.Table, label string) error {
	column := func(titles ...string) int {
		for _, title := range titles {
			if i := slices.IndexFunc(t.Header, func(h string) bool { return markdown.Key(h) == title || strings.Trim(h, "*` ") == title }); i >= 0 {
				return i
			}
		}
		return -1
	}
	number, id, name := column("#", "no", "number"), column("step id", "stepid", "id"), column("name", "step name", "description")
	if id < 0 && name < 0 {
		if len(t.Header) > 0 && !strings.ContainsAny(t.Header[0], "0123456789") {
			return nil // some other table
		}
		return fmt.Errorf("line %d: these rows have no header; put | # | Step ID | Name | above them", t.Line+1)
	}
	first := true
	for _, row := range t.Rows {
		cell := func(i int) string { return markdown.Unwrap(markdown.OneLine(row.Cell(i))) }
		step := statusfile.Step{ID: cell(id), Name: cell(name)}
		if step.ID == "" && step.Name == "" {
			continue
		}
		if row.Overflow {
			d.Warnings = append(d.Warnings, fmt.Sprintf("line %d: more cells than columns; the extra ones join the last", row.Line+1))
		}
		shown, numbered := markdown.Number(cell(number))
		if len(d.Modes) == 0 || first && numbered && shown <= 1 && shown <= d.lastNumber() {
			d.Modes, d.ids = append(d.Modes, Mode{Label: label}), map[string]bool{}
		}
		first = false
		mode := &d.Modes[len(d.Modes)-1]
		step.Number = d.lastNumber() + 1
		if len(mode.Steps) == 0 && numbered && shown == 0 {
			step.Number = 0
		}
		if cell(number) != "" && (!numbered || shown != step.Number) {
			d.Warnings = append(d.Warnings, fmt.Sprintf("line %d: step %q becomes step %d", row.Line+1, cell(number), step.Number))
		}
		// Passes often share a step, such as "commit".
		if step.ID != "" && d.ids[step.ID] {
			for d.ids[step.ID] {
				step.ID = fmt.Sprintf("%s-%d", step.ID, step.Number)
			}
			d.Warnings = append(d.Warnings, fmt.Sprintf("line %d: a repeated id becomes %q", row.Line+1, step.ID))
		}
		mode.Steps, d.ids[step.ID] = append(mode.Steps, step), true
	}
	return nil
}

func (d *Definition) lastNumber() int {
	steps := d.Modes[len(d.Modes)-1].Steps
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].Number
}

// Mode returns the mode with a number, counted from 1, or the only one whose
// label holds the given words.
func (d *Definition) Mode(choice string) (Mode, error) {
	if n, ok := markdown.Number(choice); ok && n >= 1 && n <= len(d.Modes) {
		return d.Modes[n-1], nil
	}
	matches := slices.DeleteFunc(slices.Clone(d.Modes), func(m Mode) bool {
		return !strings.Contains(markdown.Key(m.Label), markdown.Key(choice))
	})
	if len(matches) != 1 {
		return Mode{}, fmt.Errorf("%q does not pick one mode; there are %s", choice, d.ModeList())
	}
	return matches[0], nil
}

// ModeList names the modes for a message.
func (d *Definition) ModeList() string {
	names := make([]string, len(d.Modes))
	for i, m := range d.Modes {
		names[i] = fmt.Sprintf("%d %q", i+1, m.Label)
	}
	return strings.Join(names, ", ")
}
