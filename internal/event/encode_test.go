package event_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile/internal/event"
)

// fill sets all that v holds, so that a field added later is covered too.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("<text>")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(7)
	case reflect.Float64:
		v.SetFloat(0.7)
	case reflect.Uint32:
		v.SetUint(7)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.Zero(v.Type().Key()), reflect.Zero(v.Type().Elem()))
	case reflect.Struct:
		if at, ok := v.Addr().Interface().(*time.Time); ok {
			*at = time.Unix(7, 7).UTC()
			return
		}
		for _, field := range v.Fields() {
			fill(field)
		}
	default:
		panic(v.Kind())
	}
}

func TestEncodeAgreesWithTheStandardEncoding(t *testing.T) {
	var full event.Event
	fill(reflect.ValueOf(&full).Elem())
	for _, e := range []event.Event{full, event.New("a", "start")} {
		var got, want any
		ours, err := event.Encode(&e)
		standard, _ := json.Marshal(e)
		if err != nil || json.Unmarshal(ours, &got) != nil || json.Unmarshal(standard, &want) != nil {
			t.Fatal(err, string(ours))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}
