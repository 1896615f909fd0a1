package statusfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// owners finds the step that a heading such as "Step 3 — write-prd" names.
type owners struct {
	view *view
	// Of several steps with one key, these hold the first.
	byID, byTitle map[stepKey]*step
	// asked and found spare a long heading a search for each table under it.
	asked *markdown.Block
	found *step
}

// A stepKey is a number and words as [markdown.Key] gives them.
type stepKey struct {
	number int
	words  string
}

const anyNumber = -1

func (o *owners) index() {
	o.byID, o.byTitle = map[stepKey]*step{}, map[stepKey]*step{}
	for _, s := range slices.Backward(o.view.steps) {
		id, title := markdown.Key(s.id), markdown.Key(s.title)
		o.byID[stepKey{s.number, ""}], o.byID[stepKey{s.number, id}], o.byTitle[stepKey{s.number, title}] = s, s, s
		if id != "" {
			o.byID[stepKey{anyNumber, id}], o.byTitle[stepKey{anyNumber, title}] = s, s
		}
	}
}

func (o *owners) of(heading *markdown.Block) *step {
	if heading != o.asked { // never nil after the first heading
		if o.byID == nil {
			o.index()
		}
		o.asked, o.found = heading, o.search(heading)
	}
	return o.found
}

func (o *owners) search(heading *markdown.Block) *step {
	words := markdown.Key(unmask(heading.Text))
	bare := strings.TrimPrefix(words, "step ")
	first, rest, _ := strings.Cut(bare, " ")
	number, numbered := markdown.Number(first)
	named := func(number int) *step {
		return cmp.Or(o.byID[stepKey{number, words}], o.byID[stepKey{number, bare}], o.byTitle[stepKey{number, words}])
	}
	if !numbered {
		return named(anyNumber)
	}
	if s := cmp.Or(o.byID[stepKey{number, rest}], named(number)); s != nil {
		return s
	}
	byName, byNumber := cmp.Or(o.byID[stepKey{anyNumber, rest}], named(anyNumber)), o.byID[stepKey{number, ""}]
	if byName != nil && byNumber != nil {
		o.view.warn(heading.Line, codeUnreadable, "this heading names step %d, but %.80q is step %d", number, byName.id, byName.number)
	}
	return cmp.Or(byName, byNumber)
}

// readSubs gives the rows of a table to parent, which may be nil.
func (v *view) readSubs(t *table, parent *step, heading *markdown.Block) {
	switch rows := v.readRows(t); {
	case parent != nil:
		parent.subs = append(parent.subs, rows...)
		parent.subTable, parent.subHeading = t, heading
	case len(rows) > 0:
		v.warn(t.Line, codeUnreadable, `these sub-steps belong to no step; put a heading such as "### Step 1 — id" above them`)
	}
}

func (v *view) readTransition(parent *step, b placed) bool {
	text, bullet := markdown.CutBullet(b.Text)
	when, rest, _ := strings.Cut(text, " ")
	colon := strings.LastIndex(rest, ": ")
	if !bullet || colon < 0 || strings.Count(when, ":") < 2 {
		return false
	}
	status := stepStatus(rest[colon+2:])
	if status == Unknown {
		return false
	}
	parent.log = append(parent.log, transition{b.Line, v.readTime(when, b.Line), markdown.Valid(unmask(rest[:colon])), status})
	return true
}
