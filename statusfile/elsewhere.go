package statusfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// readElsewhere looks for the steps of a file that has no rows under Steps. It
// reads them if just one table or checklist may hold them, and plainly does.
// Otherwise it warns of each place.
func (f *File) readElsewhere(blocks []placed) {
	var places [][]placed
	for _, b := range blocks {
		if !mayHoldSteps(b) {
			continue
		}
		last := len(places) - 1
		if last >= 0 && b.Kind == markdown.Text && places[last][0].Kind == markdown.Text && places[last][0].above == b.above {
			places[last] = append(places[last], b)
		} else {
			places = append(places, []placed{b})
		}
	}
	if len(places) == 1 && (f.readStepTable(places[0][0]) || f.readChecklist(places[0])) {
		return
	}
	for _, place := range places {
		if place[0].part != partSteps { // checkStray warns of those
			f.warn(place[0].Line, codeUnreadable, `not read: if these are the steps, put them under "## Steps" in a table that begins %s`, partSteps.header()[0])
		}
	}
}

func mayHoldSteps(b placed) bool {
	if b.part != partOther && b.part != partSummary && b.part != partSteps {
		return false
	}
	if b.Kind == markdown.Grid {
		keys := headerKeys(b.Table)
		guess := partByColumns(keys)
		return b.part == partOther && (guess == partOther || guess == partSteps) && len(b.Table.Rows) > 0 &&
			(aboutSteps(b.above) || namesSteps(keys) || slices.Contains(keys, "status"))
	}
	text, bullet := markdown.CutBullet(b.Text)
	if _, _, field := cutField(b.Text); b.Kind != markdown.Text || field && b.part == partSummary {
		return false
	}
	if _, _, boxed := cutBox(text); boxed {
		return true
	}
	_, status := cutStatus(text)
	numbered := b.above != nil && strings.HasPrefix(markdown.Key(b.above.Text), "step ")
	stated := b.part != partSummary && status != Unknown || symbolStatus(text) != Unknown
	return numbered || bullet && (stated || aboutSteps(b.above) && b.part != partSteps)
}

// aboutSteps reports whether a heading announces the agent's own steps.
func aboutSteps(heading *markdown.Block) bool {
	if heading == nil {
		return false
	}
	words := strings.Fields(strings.ReplaceAll(markdown.Key(heading.Text), "to do", "todo"))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("step", "steps", "task", "tasks", "todo", "todos", "plan", "progress", "checklist", "workflow", "phases", "stages") &&
		!has("next", "future", "follow", "test")
}

func namesSteps(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return key == "step" || key == "step name" || key == "step id" || key == "task" })
}

func (v *view) readStepTable(b placed) bool {
	if b.Kind != markdown.Grid {
		return false
	}
	keys := headerKeys(b.Table)
	plain := namesSteps(keys) || aboutSteps(b.above)
	t := newTable(b.Table, partSteps, keys)
	if !plain || t.index[colStatus] < 0 || t.index[colName] < 0 && t.index[colID] < 0 {
		return false
	}
	t.elsewhere, v.tables[partSteps] = true, t
	v.readSteps(t)
	return true
}

func (f *File) readChecklist(list []placed) bool {
	first := list[0]
	if first.part == partOther && !aboutSteps(first.above) {
		return false
	}
	indent := func(b placed) int { return strings.Index(f.doc.Line(b.Line), b.Text) }
	var steps []Step
	for _, b := range list {
		text, _ := markdown.CutBullet(b.Text)
		status, name, boxed := cutBox(text)
		nested := indent(b) > indent(first)+1
		if before, stated := cutStatus(name); stated != Unknown && (status != Complete || stated.finished()) {
			name, status = before, stated
		} else if stated != Unknown {
			status = Unknown
		}
		name = cleanName(unmask(name))
		switch {
		case !boxed && nested: // a remark on the item above
		case !boxed || name == "" || status == Unknown:
			return false
		case nested:
			parent := &steps[len(steps)-1]
			parent.SubSteps = append(parent.SubSteps, SubStep{Name: name, Status: status})
		default:
			steps = append(steps, Step{Name: name, Status: status, SubSteps: []SubStep{}})
		}
	}
	f.checklist, _ = cleanSteps(steps) // each has a name, and none an id
	for i := range f.checklist {
		f.checklist[i].SubSteps = steps[i].SubSteps
	}
	f.checklistLine = first.Line
	return true
}

// cutBox reads "[x] name". Any other mark in the box gives Unknown.
func cutBox(text string) (status Status, name string, ok bool) {
	if len(text) < len("[x] ") || text[0] != '[' || text[2:4] != "] " {
		return Unknown, text, false
	}
	return symbolStatus(text[:3]), text[4:], true
}

// cutStatus reads "name — FAILED" and "name (in progress)".
func cutStatus(text string) (name string, status Status) {
	for _, separator := range [...]string{" (", " — ", " – ", " - ", ": "} {
		name, rest, _ := strings.Cut(text, separator)
		status, prose := readStatus(rest)
		// "Fix it: failed tests" only begins like a status.
		if status != Unknown && status != Partial && (prose == "" || strings.Contains(rest, string(status))) {
			return name, status
		}
	}
	return text, Unknown
}

// adoptChecklist copies the checklist into a Steps table, which can be edited.
// The checklist itself stays as it is.
func (f *File) adoptChecklist() {
	list := f.checklist
	if len(list) == 0 {
		return
	}
	t := f.tableFor(partSteps)
	lines := make([]string, len(list))
	for i, s := range list {
		lines[i] = t.format(cells{strconv.Itoa(s.Number), s.ID, s.Name, string(s.Status), dash, dash, "from the checklist"})
	}
	f.splice(t.End, 0, lines...)
}

func (v *view) errChecklist() error {
	return fmt.Errorf("line %d: the steps are a checklist, which is only read; a start copies them into a table", v.checklistLine+1)
}

// listed reports whether a step of the checklist has a status that passes a test.
func (v *view) listed(test func(Status) bool) bool {
	return slices.ContainsFunc(v.checklist, func(s Step) bool { return test(s.Status) })
}
