package event

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func FuzzValuesOver(f *testing.F) {
	f.Add(`{"a\\":[[ ],"],\"",{}], "b" : {"c":null} }`)
	f.Fuzz(func(t *testing.T, text string) {
		valuesOver([]byte(text), 1)
		if !json.Valid([]byte(text)) {
			return
		}
		// Twice the values: an item has a token, and a member has its name's as well.
		tokens := json.NewDecoder(strings.NewReader(text))
		tokens.UseNumber()
		halves, weights := 0, []int{0}
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			if token == json.Delim(']') || token == json.Delim('}') {
				weights = weights[:len(weights)-1]
				continue
			}
			halves += weights[len(weights)-1]
			if bracket, opens := token.(json.Delim); opens {
				weights = append(weights, map[json.Delim]int{'[': 2, '{': 1}[bracket])
			}
		}
		if n := halves / 2; valuesOver([]byte(text), n) || !valuesOver([]byte(text), n-1) {
			t.Errorf("its values are not counted as %d", n)
		}
	})
}

func TestManyValuesAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	steps := func(n int) string { return `{"steps":[` + strings.Repeat("{},", n-1) + "{}]}" }
	var e Event
	if err := Decode([]byte(steps(MaxValues)), &e); !errors.Is(err, ErrTooManyValues) || e.Steps != nil {
		t.Errorf("got %d steps and %v", len(e.Steps), err)
	}
	most := steps(MaxValues - 1)
	if err := Decode([]byte(most), &e); err != nil {
		t.Error(err)
	}
	if !BatchFits([]byte(strings.Repeat(most, 10))) || BatchFits([]byte(strings.Repeat(most, 11))) {
		t.Error("a batch does not end at the values of ten such events")
	}
}
