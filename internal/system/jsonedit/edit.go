package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// Set gives a top-level key a value, or removes it for "". Within an object it
// touches only the members that differ, so setting the value that Get returned
// before gives the text back byte for byte.
func Set(text, key, value string) (string, error) {
	if _, err := parseObject(text); err != nil {
		return "", err
	}
	e := editor{text: text}
	e.set(nil, key, value)
	if got, err := Get(e.text, key); e.failed || err != nil || !Equal(got, value) {
		return "", errors.New("cannot change " + key + " without harm to the rest")
	}
	return e.text, nil
}

// LineEnding returns the one that text uses.
func LineEnding(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// editor parses afresh for each change, so that no offset is ever stale.
type editor struct {
	text   string
	failed bool
}

func (e *editor) splice(from, to int, with string) { e.text = e.text[:from] + with + e.text[to:] }

// set changes a key of the object at path.
func (e *editor) set(path []string, key, value string) {
	object, err := parse(e.text)
	if err != nil {
		e.failed = true
		return
	}
	for _, name := range path {
		object = members(object)[find(object, name)].Value
	}
	i := find(object, key)
	if value == "" {
		if i >= 0 {
			e.remove(object, i)
			e.set(path, key, "") // it may be repeated
		}
		return
	}
	want, err := parse(value)
	if err != nil {
		e.failed = true
		return
	}
	if i < 0 {
		e.add(object, key, value)
		return
	}
	switch have := members(object)[i].Value; {
	case Equal(e.text[have.StartOffset:have.EndOffset], value):
	case isObject(have) && isObject(want):
		path = append(path[:len(path):len(path)], key)
		for j, m := range members(want) {
			if find(want, nameOf(m)) == j {
				e.set(path, nameOf(m), value[m.Value.StartOffset:m.Value.EndOffset])
			}
		}
		for _, m := range members(have) {
			if find(want, nameOf(m)) < 0 {
				e.set(path, nameOf(m), "")
			}
		}
	default:
		e.splice(have.StartOffset, have.EndOffset, value)
	}
}

// gap looks at the white space that ends at offset. It returns where a member
// placed there begins: at the first line break, or else where the space does.
func (e *editor) gap(offset int) (start int, breaks bool) {
	start = len(strings.TrimRight(e.text[:offset], space))
	if i := strings.IndexAny(e.text[start:offset], "\r\n"); i >= 0 {
		return start + i, true
	}
	return start, false
}

// comma returns the offset of the comma after a member, or -1.
func (e *editor) comma(m hujson.ObjectMember) int {
	if at := m.Value.EndOffset + len(m.Value.AfterExtra); e.text[at] == ',' {
		return at
	}
	return -1
}

// add appends a member in the object's own layout, after any closing comment.
// remove is its exact inverse.
func (e *editor) add(object hujson.Value, key, value string) {
	all := members(object)
	at, ownLine := e.gap(object.EndOffset - 1)
	lead, indent := "", "  "
	if len(all) > 0 {
		lead = " "
		name := all[len(all)-1].Name.StartOffset
		if _, breaks := e.gap(name); breaks {
			ownLine, indent = true, e.text[strings.LastIndexAny(e.text[:name], "\r\n")+1:name]
		}
	}
	if ownLine {
		eol := LineEnding(e.text)
		lead = eol + indent
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(value), indent, indent) == nil {
			value = strings.ReplaceAll(indented.String(), "\n", eol)
		}
	}
	member := lead + string(hujson.String(key)) + ": " + value
	switch {
	case len(all) == 0:
		e.splice(at, at, member)
	case e.comma(all[len(all)-1]) >= 0:
		e.splice(at, at, member+",")
	default:
		e.splice(at, at, member)
		end := all[len(all)-1].Value.EndOffset
		e.splice(end, end, ",")
	}
}

// remove takes out a member and one comma, and keeps the comments around it.
func (e *editor) remove(object hujson.Value, i int) {
	all := members(object)
	m := all[i]
	own, previous := e.comma(m), -1
	if own >= 0 {
		e.splice(own, own+1, "")
	} else if i > 0 {
		previous = e.comma(all[i-1])
	}
	from, breaks := e.gap(m.Name.StartOffset)
	// The line break stays if something shares the member's line: it may end a comment.
	rest, _, _ := strings.Cut(e.text[m.Value.EndOffset:], "\n")
	if breaks && strings.Trim(rest, space) != "" && endsInLineComment(m.Name.BeforeExtra) {
		from = m.Name.StartOffset
	}
	e.splice(from, m.Value.EndOffset, "")
	if previous >= 0 {
		e.splice(previous, previous+1, "")
	}
}

// endsInLineComment reports whether only a line break closes the last comment.
func endsInLineComment(extra hujson.Extra) bool {
	return !hujson.Extra(bytes.TrimRight(extra, space)).IsValid()
}
