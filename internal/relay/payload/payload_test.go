package payload

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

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

// FuzzCutter begins with its allowances nearly spent, so that a short text is cut at every place in it.
func FuzzCutter(f *testing.F) {
	for left := range uint8(12) {
		f.Add(`{"input":{"a\\":[[],"]\"",{"input":[1,2]}], "b" : {} },"c":[{"args":[[3]]},4]}`, left, 12-left)
	}
	f.Add(`]],"tool_input":[,{`, uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, text string, toolLeft, left uint8) {
		cut := func(size int) string {
			c := cutter{toolValues: keptInAll - int(toolLeft), values: event.MaxValues - int(left)}
			for piece := range slices.Chunk([]byte(text), size) {
				c.write(piece)
			}
			return string(c.bytes())
		}
		short := cut(len(text) + 1)
		if other := cut(1); other != short {
			t.Errorf("whole it became %s, and byte by byte %s", short, other)
		}
		if json.Valid([]byte(text)) && !json.Valid([]byte(short)) {
			t.Errorf("it became %s", short)
		}
		if len(text) <= int(min(toolLeft, left)) && short != text {
			t.Errorf("within its allowances it became %s", short)
		}
	})
}

func TestALongListIsCutAndStillToldApart(t *testing.T) {
	read := func(last string) string {
		short, err := Read(strings.NewReader(`{"tool_response":{"list":[` + repeated(`"a"`, 2*keptValues) + last + `],"error":"e"},"id":7}`))
		if err != nil || !bytes.HasSuffix(short, []byte(`"],"error":"e"},"id":7}`)) || gjson.GetBytes(short, "tool_response.list.#").Int() != keptValues {
			t.Fatalf("got %d bytes and %v", len(short), err)
		}
		return string(short)
	}
	if first := read(",1"); first != read(",1") || first == read(",2") {
		t.Error("the short form does not tell long lists apart")
	}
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
