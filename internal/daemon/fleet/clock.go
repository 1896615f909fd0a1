package fleet

import (
	"reflect"
	"time"

	"github.com/meanwhile/meanwhile"
)

// clockGrain is the least difference between clocks that is made up for. A
// smaller one cannot be told from a message's time on the way.
const clockGrain = time.Second

// behind returns how far a host's clock is behind this machine's, from when a
// message was sent by the one and stored by the other. It stays as it was
// unless that is clearly wrong, so that an agent's times do not jitter.
func behind(was time.Duration, sent, stored time.Time) time.Duration {
	switch now := stored.Sub(sent); {
	case sent.IsZero(): // release 0.1.0 does not say
		return 0
	case (now - was).Abs() < clockGrain:
		return was
	default:
		return now.Round(clockGrain)
	}
}

// shift moves every time in a, through its pointers too.
func shift(a *meanwhile.Agent, by time.Duration) {
	if by != 0 {
		shiftValue(reflect.ValueOf(a), by)
	}
}

func shiftValue(v reflect.Value, by time.Duration) {
	switch v.Kind() {
	case reflect.Pointer:
		shiftValue(v.Elem(), by)
	case reflect.Slice:
		for i := range v.Len() {
			shiftValue(v.Index(i), by)
		}
	case reflect.Struct:
		t, isTime := v.Addr().Interface().(*time.Time)
		if !isTime {
			for i := range v.NumField() {
				shiftValue(v.Field(i), by)
			}
			return
		}
		// Outside these years, one host's time would keep the whole fleet from being written as JSON.
		if moved := t.Add(by); !t.IsZero() && moved.Year() > 0 && moved.Year() <= 9999 {
			*t = moved
		}
	}
}
