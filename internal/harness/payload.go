package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"unsafe"

	"github.com/tidwall/gjson"
)

// maxBrackets is the depth that encoding/json allows.
const maxBrackets = 10_000

// Object is the members of a JSON object. They point into its text, so a
// large tool result is scanned once and never copied.
type Object map[string]gjson.Result

// Members returns those of v, or none if it is no object.
func Members(v gjson.Result) Object {
	o := Object{}
	v.ForEach(func(key, value gjson.Result) bool {
		o[key.Str] = value
		return true
	})
	return o
}

// Str returns a member that is a string, or "".
func (o Object) Str(key string) string { return o[key].Str }

// ParseObject takes ownership of data. Its errors quote none of it.
func ParseObject(data []byte) (Object, error) {
	// gjson's check is the quicker, but recurses without a bound.
	valid := gjson.ValidBytes
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		valid = json.Valid
	}
	if !valid(data) {
		return nil, errors.New("the payload is not valid JSON")
	}
	v := gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data)))
	if !v.IsObject() {
		return nil, errors.New("the payload is not a JSON object")
	}
	return Members(v), nil
}
