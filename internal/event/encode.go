package event

import (
	"encoding/json"
	"reflect"
	"strings"
)

// Encode returns e as JSON. Given the struct, encoding/json would first prepare
// for every type that an event can hold, which costs a hook more than all its
// other work; so it is given only the fields that are set.
func Encode(e *Event) ([]byte, error) {
	members := map[string]any{}
	addSetFields(members, reflect.ValueOf(e).Elem())
	return json.Marshal(members)
}

func addSetFields(members map[string]any, v reflect.Value) {
	for i := range v.NumField() {
		value := v.Field(i)
		if value.IsZero() {
			continue
		}
		field := v.Type().Field(i)
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
			addSetFields(members, value)
		} else if name != "-" {
			members[name] = value.Interface()
		}
	}
}
