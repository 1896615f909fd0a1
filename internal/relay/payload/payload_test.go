package payload

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/event"
)

// FuzzLongString repeats a piece of text until it has to be cut, shifted so
// that the cut falls at every place in its escapes.
func FuzzLongString(f *testing.F) {
	for shift := range uint8(7) {
		f.Add("\x01", shift)
		f.Add(`\"é`, shift)
	}
	f.Add(`\`, uint8(1))
	f.Fuzz(func(t *testing.T, piece string, shift uint8) {
		if got, err := Read(strings.NewReader(piece)); len(piece) <= keptValues && (err != nil || string(got) != piece) {
			t.Fatalf("a short payload became %q, %v", got, err)
		}
		type payload struct{ Before, Long, After string }
		read := func(ending string) (sent, got payload) {
			long := strings.Repeat("x", int(shift)) + strings.Repeat(piece, keptString/max(1, len(piece))+1)
			data, _ := json.Marshal(payload{"a\\", long + strings.Repeat("y", keptString) + ending, `"z`})
			short, err := Read(bytes.NewReader(data))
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

func repeated(item string, n int) string { return strings.Repeat(item+",", n-1) + item }

// FuzzManyValues repeats a value until its list has to be cut, shifted so that
// the cut falls at every place within it.
func FuzzManyValues(f *testing.F) {
	for shift := range uint8(4) {
		f.Add(`{"a\\":[[],"]\"",{"input":[1]}], "b" : {} }`, shift)
	}
	f.Add(`]]"tool_input":[,{`, uint8(0))
	f.Fuzz(func(t *testing.T, item string, shift uint8) {
		if len(item) > 100 {
			t.Skip()
		}
		read := func(ending string, through func(io.Reader) io.Reader) string {
			list := strings.Repeat("0,", int(shift)) + repeated(item, keptValues) + "," + ending
			short, err := Read(through(strings.NewReader(`{"tool_response":{"list":[` + list + `],"error":"e"},"id":7}`)))
			if err != nil && json.Valid([]byte(item)) {
				t.Fatal(err)
			}
			return string(short)
		}
		whole := func(r io.Reader) io.Reader { return r }
		short := read("1", whole)
		if short != read("1", iotest.OneByteReader) {
			t.Fatal("the short form depends on how the payload arrives")
		}
		if !json.Valid([]byte(item)) {
			return
		}
		if !json.Valid([]byte(short)) || !strings.HasSuffix(short, `"],"error":"e"},"id":7}`) || gjson.Get(short, "tool_response.list.#").Int() > keptValues {
			t.Fatalf("got %d bytes that end in %s", len(short), short[len(short)-120:])
		}
		if short == read("2", whole) {
			t.Error("the short form does not tell long lists apart")
		}
	})
}

func TestOnlyAToolsDataMayHoldAnyNumberOfValues(t *testing.T) {
	const many = 4 * event.MaxValues
	call := `{"tool_input":[` + repeated("0", keptValues+1) + `],"tool_use_id":"last"}`
	for name, c := range map[string]struct {
		payload string
		want    error
	}{
		"at the limit":        {`{"a":[` + repeated("{ }", event.MaxValues-2) + `],"id":7}`, nil},
		"one over":            {`{"a":[` + repeated("{ }", event.MaxValues-1) + `],"id":7}`, ErrTooManyValues},
		"members":             {`{"a":{` + repeated(`"":0`, many) + `},"id":7}`, ErrTooManyValues},
		"nesting":             {`{"a":` + strings.Repeat("[", many) + strings.Repeat("]", many) + `,"id":7}`, ErrTooManyValues},
		"after a result":      {`{"tool_response":[0],"a":[` + repeated("0", many) + `],"id":7}`, ErrTooManyValues},
		"under a longer name": {`{"tool_responses_and_more":[` + repeated("0", many) + `],"id":7}`, ErrTooManyValues},
		"many small results":  {`{"a":[` + repeated(`{"result":[`+repeated("0", 50)+`]}`, 5000) + `],"id":7}`, ErrTooManyValues},
		"a result's items":    {`{"tool_response":[` + repeated("{}", many) + `],"id":7}`, nil},
		"a result's members":  {`{"tool_response":{` + repeated(`"":0`, many) + `},"id":7}`, nil},
		"many large inputs":   {`{"tool_calls":[` + repeated(call, 50) + `],"id":7}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(strings.NewReader(c.payload)); !errors.Is(err, c.want) {
				t.Errorf("Read: %v", err)
			}
			lines := bufio.NewReader(strings.NewReader(c.payload + "\n{}"))
			short, err := ReadLine(lines)
			if !errors.Is(err, c.want) || !bytes.HasSuffix(short, []byte(`,"id":7}`+"\n")) || len(short) > 600<<10 {
				t.Errorf("ReadLine: %d bytes, %v", len(short), err)
			}
			if got, want := bytes.Count(short, []byte("last")), strings.Count(c.payload, "last"); got != want {
				t.Errorf("%d of %d calls have their ids", got, want)
			}
			next, err := ReadLine(lines)
			if _, end := ReadLine(lines); string(next) != "{}" || err != nil || !errors.Is(end, io.EOF) {
				t.Errorf("then came %q, %v and %v", next, err, end)
			}
		})
	}
}
