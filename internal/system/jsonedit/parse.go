// Package jsonedit changes one key of a JSON settings file and no other byte.
// It takes comments, trailing commas, a byte order mark and either line ending.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

const (
	bom = "\uFEFF"
	// maxBrackets bounds the parser's recursion.
	maxBrackets = 50_000
)

// parse returns a value whose offsets are into text.
func parse(text string) (hujson.Value, error) {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return hujson.Value{}, errorAt(text, at, "a NUL byte, as in UTF-16; save the file as UTF-8")
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return hujson.Value{}, fmt.Errorf("more than %d objects and lists", maxBrackets)
	}
	// The parser wants a line comment to end in a newline, even the last.
	data := []byte(text + "\n")
	if strings.HasPrefix(text, bom) {
		copy(data, "   ")
	}
	// It refuses a comment that is not UTF-8, and so is shown one in ASCII.
	if !utf8.ValidString(text) {
		for _, span := range commentSpans(text) {
			for i := span[0]; i < span[1]; i++ {
				data[i] = min(data[i], '~')
			}
		}
	}
	v, err := hujson.Parse(data)
	if err != nil {
		return v, syntaxError(text, err)
	}
	return v, nil
}

// syntaxError counts columns in characters, and drops the parser's quotation
// of a bad literal, which may be a secret.
func syntaxError(text string, err error) error {
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // else the start of the file
	offset := 0
	for _, l := range strings.SplitAfter(text, "\n") {
		line--
		if line < 1 {
			break
		}
		offset += len(l)
	}
	cause := err
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner
	}
	message := cause.Error()
	if strings.HasPrefix(message, "invalid literal") {
		message = "not a valid string, number, true, false or null"
	}
	return errorAt(text, offset+column-1, message)
}

func errorAt(text string, offset int, message string) error {
	before := strings.TrimPrefix(text[:max(0, min(offset, len(text)))], bom)
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %s", 1+strings.Count(before, "\n"), column, message)
}

func parseObject(text string) (hujson.Value, error) {
	v, err := parse(text)
	if err == nil && !isObject(v) {
		err = errorAt(text, v.StartOffset, "the settings are not a JSON object")
	}
	return v, err
}

func isObject(v hujson.Value) bool { return v.Value.Kind() == '{' }

func isList(v hujson.Value) bool { return v.Value.Kind() == '[' }

// An item is a member of an object or an element of a list.
type item struct {
	hujson.Value
	key string
	// start is where its key or else its value begins, and before what precedes that.
	start  int
	before hujson.Extra
}

func items(parent hujson.Value) (all []item) {
	switch parent := parent.Value.(type) {
	case *hujson.Object:
		for _, m := range parent.Members {
			all = append(all, item{m.Value, m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, m.Name.BeforeExtra})
		}
	case *hujson.Array:
		for _, v := range parent.Elements {
			all = append(all, item{v, "", v.StartOffset, v.BeforeExtra})
		}
	}
	return all
}

// find returns the index of a key in an object, or -1. Of repeated keys it is
// the last, which is the one that JSON readers take.
func find(object hujson.Value, key string) int {
	for i, member := range slices.Backward(items(object)) {
		if member.key == key {
			return i
		}
	}
	return -1
}

func spelling(text string, v hujson.Value) string { return text[v.StartOffset:v.EndOffset] }

func spellings(text string, list hujson.Value) (all []string) {
	for _, it := range items(list) {
		all = append(all, spelling(text, it.Value))
	}
	return all
}

// Blank reports whether text holds no value, only space and comments.
func Blank(text string) bool {
	v, err := parse(text + "\n0")
	return err == nil && v.StartOffset == len(text)+1
}

// Get returns the value of a top-level key as it is spelled, or "".
func Get(text, key string) (string, error) {
	root, err := parseObject(text)
	if err != nil {
		return "", err
	}
	i := find(root, key)
	if i < 0 {
		return "", nil
	}
	return spelling(text, items(root)[i].Value), nil
}

// Standard returns a value as strict JSON, or nil if it is empty or broken.
func Standard(value string) json.RawMessage {
	v, err := parse(value)
	if err != nil {
		return nil
	}
	v.Minimize()
	return v.Pack()
}

// Equal reports whether two values, of which "" is the absent one, mean the same.
func Equal(a, b string) bool {
	var x, y any
	sa, sb := Standard(a), Standard(b)
	return bytes.Equal(sa, sb) || json.Unmarshal(sa, &x) == nil && json.Unmarshal(sb, &y) == nil && reflect.DeepEqual(x, y)
}

// Strict says where a reader of plain JSON would give up on a settings file.
func Strict(text string) error {
	if _, err := parseObject(text); err != nil && !Blank(text) {
		return err
	}
	text = strings.TrimPrefix(text, bom)
	var syntax *json.SyntaxError
	if strings.TrimSpace(text) == "" || !errors.As(json.Unmarshal([]byte(text), new(json.RawMessage)), &syntax) {
		return nil
	}
	at := max(0, int(syntax.Offset)-1)
	switch text[at] {
	case '/':
		return errorAt(text, at, "a comment")
	case '}', ']':
		return errorAt(text, strings.LastIndexByte(text[:at], ','), "a trailing comma")
	}
	return errorAt(text, at, "not plain JSON")
}
