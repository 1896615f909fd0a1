package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// LineEnding returns the one that text uses.
func LineEnding(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

func (e *editor) splice(from, to int, with string) { e.text = e.text[:from] + with + e.text[to:] }

// gap looks at the white space that ends at offset. It returns where an item
// placed there begins: at the first line break, or else where the space does.
func (e *editor) gap(offset int) (start int, breaks bool) {
	start = len(strings.TrimRight(e.text[:offset], space))
	if i := strings.IndexAny(e.text[start:offset], "\r\n"); i >= 0 {
		return start + i, true
	}
	return start, false
}

// indent returns that of the line on which offset lies.
func (e *editor) indent(offset int) string {
	line := e.text[strings.LastIndexAny(e.text[:offset], "\r\n")+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentStep returns what the text indents by for each level.
func (e *editor) indentStep() string {
	if top := items(e.at(nil)); len(top) > 0 {
		return cmp.Or(e.indent(top[0].start), "  ")
	}
	return "  "
}

// comma returns the offset of the comma after an item, or -1.
func (e *editor) comma(it item) int {
	if at := it.EndOffset + len(it.AfterExtra); e.text[at] == ',' {
		return at
	}
	return -1
}

// add appends an item in the parent's own layout, after any closing comment.
// remove is its exact inverse.
func (e *editor) add(parent hujson.Value, label, value string) {
	all := items(parent)
	at, ownLine := e.gap(parent.EndOffset - 1)
	lead, step := "", e.indentStep()
	indent := e.indent(parent.EndOffset-1) + step
	if len(all) > 0 {
		lead = " "
		last := all[len(all)-1].start
		if _, breaks := e.gap(last); breaks {
			ownLine, indent = true, e.indent(last)
		}
	}
	if ownLine {
		eol := LineEnding(e.text)
		lead = eol + indent
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(value), indent, step) == nil {
			value = strings.ReplaceAll(indented.String(), "\n", eol)
		}
	}
	added := lead + label + value
	switch {
	case len(all) == 0:
		e.splice(at, at, added)
	case e.comma(all[len(all)-1]) >= 0:
		e.splice(at, at, added+",")
	default:
		e.splice(at, at, added)
		end := all[len(all)-1].EndOffset
		e.splice(end, end, ",")
	}
}

// remove takes out an item and one comma, and keeps the comments in and around it.
func (e *editor) remove(parent hujson.Value, i int) {
	all := items(parent)
	it := all[i]
	own, previous := e.comma(it), -1
	if own >= 0 {
		e.splice(own, own+1, "")
	} else if i > 0 {
		previous = e.comma(all[i-1])
	}
	from, breaks := e.gap(it.start)
	to := it.EndOffset
	rest, _, _ := strings.Cut(e.text[to:], "\n")
	shared := strings.Trim(rest, space) != ""
	kept := e.comments(it.start, to)
	switch {
	case kept != "" && !shared:
		from, kept = it.start, strings.TrimSuffix(kept, LineEnding(e.text)+e.indent(it.start))
	// The line break stays if something shares the item's line: it may end a comment.
	case kept != "", breaks && shared && endsInLineComment(it.before):
		from = it.start
	case from == it.start && i == 0 && len(all) > 1: // the next item moves up to the bracket
		to += len(rest) - len(strings.TrimLeft(rest, " "))
	}
	e.splice(from, to, kept)
	if previous >= 0 {
		e.splice(previous, previous+1, "")
	}
}

// comments returns those between two offsets, each with a line break after it.
func (e *editor) comments(from, to int) string {
	var b strings.Builder
	for _, span := range commentSpans(e.text[from:to]) {
		b.WriteString(strings.TrimSuffix(e.text[from+span[0]:from+span[1]], "\r") + LineEnding(e.text) + e.indent(from))
	}
	return b.String()
}

// commentSpans finds the comments in a text that begins outside a string.
func commentSpans(text string) [][]int {
	spans := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\n]*|/\*(?s:.*?)\*/`).FindAllStringIndex(text, -1)
	return slices.DeleteFunc(spans, func(span []int) bool { return text[span[0]] == '"' })
}

// endsInLineComment reports whether only a line break closes the last comment.
func endsInLineComment(extra hujson.Extra) bool {
	return !hujson.Extra(bytes.TrimRight(extra, space)).IsValid()
}
