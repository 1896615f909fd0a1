package jsonedit

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tailscale/hujson"
)

// Set gives a top-level key a value, or removes it for "". Within objects and
// lists it touches only the items that differ, and it drops no comment. So
// setting the value that Get returned before gives the text back byte for byte.
func Set(text, key, value string) (string, error) {
	if _, err := parseObject(text); err != nil {
		return "", err
	}
	e := editor{text: text}
	e.setKey(nil, key, value)
	if got, err := Get(e.text, key); e.failed || err != nil || !Equal(got, value) {
		return "", errors.New("cannot change " + key + " without harm to the rest")
	}
	return e.text, nil
}

// editor parses afresh for each change, so that no offset is ever stale. A path
// is the indexes of the items that lead from the top to a value.
type editor struct {
	text   string
	failed bool
}

func (e *editor) at(path []int) hujson.Value {
	v, err := parse(e.text)
	if e.failed || err != nil {
		e.failed = true
		return hujson.Value{}
	}
	for _, i := range path {
		v = items(v)[i].Value
	}
	return v
}

func below(path []int, i int) []int { return append(slices.Clip(path), i) }

// setKey changes a key of the object at path.
func (e *editor) setKey(path []int, key, value string) {
	object := e.at(path)
	switch i := find(object, key); {
	case e.failed:
	case i >= 0 && value != "":
		e.change(below(path, i), value)
	case i >= 0:
		e.remove(object, i)
		e.setKey(path, key, "") // it may be repeated
	case value != "":
		e.add(object, string(hujson.String(key))+": ", value)
	}
}

// change makes the value at path mean the same as value.
func (e *editor) change(path []int, value string) {
	have := e.at(path)
	want, err := parse(value)
	if e.failed || err != nil {
		e.failed = true
		return
	}
	switch old := spelling(e.text, have); {
	case Equal(old, value):
	case isObject(have) && isObject(want):
		for j, member := range items(want) {
			if find(want, member.key) == j {
				e.setKey(path, member.key, spelling(value, member.Value))
			}
		}
		for _, member := range items(have) {
			if find(want, member.key) < 0 {
				e.setKey(path, member.key, "")
			}
		}
	// A list without a space or a comment has no layout to keep. Release 0.1.0
	// installed such lists, and replacing them whole brings the user's back.
	case isList(have) && isList(want) && old != string(Standard(old)):
		e.changeList(path, spellings(e.text, have), spellings(value, want))
	default:
		e.splice(have.StartOffset, have.EndOffset, e.comments(have.StartOffset, have.EndOffset)+value)
	}
}

// changeList pairs the items in order. While there are too many, it removes
// those that stand before a better match.
func (e *editor) changeList(path []int, have, want []string) {
	for i, value := range want {
		if surplus := len(have) - len(want[i:]); surplus > 0 {
			skip := max(0, slices.IndexFunc(have[:surplus+1], func(old string) bool { return includes(meaning(old), meaning(value)) }))
			e.removeItems(path, i, skip)
			have = have[skip:]
		}
		if len(have) > 0 {
			e.change(below(path, i), value)
			have = have[1:]
		} else if list := e.at(path); !e.failed {
			e.add(list, "", value)
		}
	}
	e.removeItems(path, len(want), len(have))
}

func (e *editor) removeItems(path []int, first, count int) {
	for i := first + count - 1; i >= first; i-- {
		if list := e.at(path); !e.failed {
			e.remove(list, i)
		}
	}
}

func meaning(value string) (decoded any) {
	_ = json.Unmarshal(Standard(value), &decoded) // it is part of what has been parsed
	return decoded
}

// includes reports whether part is whole, perhaps with items taken out of its lists.
func includes(whole, part any) bool {
	switch whole := whole.(type) {
	case map[string]any:
		part, ok := part.(map[string]any)
		return ok && maps.EqualFunc(whole, part, includes)
	case []any:
		rest, ok := part.([]any)
		for _, item := range whole {
			if len(rest) > 0 && includes(item, rest[0]) {
				rest = rest[1:]
			}
		}
		return ok && len(rest) == 0
	}
	return whole == part
}
