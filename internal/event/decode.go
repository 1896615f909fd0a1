package event

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// ErrTooLarge refuses an event of more than MaxSize bytes.
var ErrTooLarge = errors.New("the event is over the limit of 1 MiB")

// Decode parses one JSON event into v. Its errors name the field at fault and
// never quote the input, which has not been scrubbed yet.
func Decode(data []byte, v any) error {
	if len(data) > MaxSize {
		return ErrTooLarge
	}
	err := json.Unmarshal(data, v)
	var (
		syntax   *json.SyntaxError
		mistyped *json.UnmarshalTypeError
		badTime  *time.ParseError
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &syntax):
		return fmt.Errorf("the event is not valid JSON (at byte %d)", syntax.Offset)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Errorf("%q must be of type %s", mistyped.Field, mistyped.Type.Kind())
	case errors.As(err, &mistyped):
		return errors.New("an event must be a JSON object")
	case errors.As(err, &badTime):
		return errors.New(`"at" must be an RFC 3339 time, such as 2026-09-09T14:30:08Z`)
	}
	return fmt.Errorf("the event cannot be read: %w", err)
}
