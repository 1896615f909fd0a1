package hook

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// FuzzReadPayload repeats a piece of text until it has to be cut, shifted so
// that the cut falls at every place in its escapes.
func FuzzReadPayload(f *testing.F) {
	for shift := range uint8(7) {
		f.Add("\x01", shift)
		f.Add(`\"é`, shift)
	}
	f.Add(`\`, uint8(1))
	f.Fuzz(func(t *testing.T, piece string, shift uint8) {
		if got, err := readPayload(strings.NewReader(piece)); len(piece) <= keptString && (err != nil || string(got) != piece) {
			t.Fatalf("a short payload became %q, %v", got, err)
		}
		type payload struct{ Before, Long, After string }
		read := func(ending string) (sent, got payload) {
			long := strings.Repeat("x", int(shift)) + strings.Repeat(piece, keptString/max(1, len(piece))+1)
			data, _ := json.Marshal(payload{"a\\", long + strings.Repeat("y", keptString) + ending, `"z`})
			short, err := readPayload(bytes.NewReader(data))
			if err != nil || json.Unmarshal(data, &sent) != nil || json.Unmarshal(short, &got) != nil || len(short) > keptString+200 {
				t.Fatalf("got %d bytes that end in %q, and %v", len(short), short[max(0, len(short)-120):], err)
			}
			return sent, got
		}
		sent, got := read("1")
		const searched = 64 << 10
		if got.Before != sent.Before || got.After != sent.After || got.Long[:searched] != sent.Long[:searched] {
			t.Error("more than the end of the long string has changed")
		}
		_, same := read("1")
		if _, other := read("2"); same != got || other == got {
			t.Error("the short form does not tell long strings apart")
		}
	})
}
