package event

import "errors"

// The limits on what reaches the engine at once, by the socket or by the spool.
// Values are bounded apart from bytes, since two bytes can stand for a whole struct.
const (
	// MaxValues is the limit on the items and members in one event or payload.
	MaxValues = 50_000

	MaxBatch       = 20_000
	MaxBatchSize   = 8 * MaxSize
	maxBatchValues = 10 * MaxValues
)

// The refusals that name those limits.
var (
	ErrTooManyValues = errors.New("the event is over the limit of 50,000 values")
	ErrBatch         = errors.New("a batch must be within the limit of 20,000 events, 500,000 values and 8 MiB")
)

// BatchFits reports whether the JSON of a batch is within its limits, other than that on events.
func BatchFits(data []byte) bool {
	return len(data) <= MaxBatchSize && !valuesOver(data, maxBatchValues)
}

// valuesOver reports whether the lists and objects in JSON hold more than limit values in all.
func valuesOver(data []byte, limit int) bool {
	if len(data) <= limit {
		return false
	}
	quoted, awaited := false, false
	for i := 0; i < len(data) && limit >= 0; i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case quoted:
			quoted = c != '"'
		case c > ' ':
			if awaited && c != ']' && c != '}' {
				limit--
			}
			quoted, awaited = c == '"', c == '[' || c == '{' || c == ','
		}
	}
	return limit < 0
}
