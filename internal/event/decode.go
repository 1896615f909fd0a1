package event

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
)

// ErrTooLarge refuses an event of more than MaxSize bytes.
var ErrTooLarge = errors.New("the event is over the limit of 1 MiB")

// Decode parses one JSON event into v. Its errors name the field at fault and
// never quote the input, which has not been scrubbed yet.
func Decode(data []byte, v any) error {
	if len(data) > MaxSize {
		return ErrTooLarge
	}
	err := Unmarshal(data, v)
	var (
		syntax   *json.SyntaxError
		mistyped *json.UnmarshalTypeError
		badTime  *time.ParseError
	)
	switch {
	case err == nil, errors.Is(err, ErrTooManyValues):
		return err
	case errors.As(err, &syntax):
		return fmt.Errorf("the event is not valid JSON (at byte %d)", syntax.Offset)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		// A later release's kind may use a field's name for something else.
		var head struct{ Kind meanwhile.Kind }
		if json.Unmarshal(data, &head) == nil && head.Kind != "" && !new(New("", head.Kind)).Known() {
			return nil
		}
		return fmt.Errorf("%q must be of type %s", mistyped.Field, mistyped.Type.Kind())
	case errors.As(err, &mistyped):
		return errors.New("an event must be a JSON object")
	case errors.As(err, &badTime):
		return errors.New(`"at" must be an RFC 3339 time, such as 2026-09-09T14:30:08Z`)
	}
	return fmt.Errorf("the event cannot be read: %w", err)
}

// Unmarshal is json.Unmarshal, except that it rounds a fraction where a whole
// number is wanted: other languages write a jittered delay as 523.7, and 2 as 2.0.
// It refuses more than MaxValues.
func Unmarshal(data []byte, v any) error {
	if valuesOver(data, MaxValues) {
		return ErrTooManyValues
	}
	err := json.Unmarshal(data, v)
	var mistyped *json.UnmarshalTypeError
	var tree any
	if !errors.As(err, &mistyped) || !strings.HasPrefix(mistyped.Value, "number ") || json.Unmarshal(data, &tree) != nil {
		return err
	}
	rounded, _ := json.Marshal(round(tree)) // it was just decoded
	return json.Unmarshal(rounded, v)
}

func round(v any) any {
	switch v := v.(type) {
	case float64:
		return math.Round(v)
	case []any:
		for i := range v {
			v[i] = round(v[i])
		}
	case map[string]any:
		for key := range v {
			if !strings.HasSuffix(key, "Usd") {
				v[key] = round(v[key])
			}
		}
	}
	return v
}
