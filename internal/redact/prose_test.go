package redact

import (
	"os"
	"strings"
	"testing"
)

// The file is model-written prose. What stands between « and » must go, as
// [path] if it begins "path " and otherwise as [redacted]. All else must stay.
func TestProse(t *testing.T) {
	data, err := os.ReadFile("testdata/prose.txt")
	if err != nil {
		t.Fatal(err)
	}
	s := New([]string{"HOME=/home/ann"}, "/home/ann/proj")
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var text, want string
		for line != "" {
			before, rest, marked := strings.Cut(line, "«")
			hidden, after, _ := strings.Cut(rest, "»")
			hidden, isPath := strings.CutPrefix(hidden, "path ")
			text, want, line = text+before+hidden, want+before, after
			switch {
			case isPath:
				want += pathMark
			case marked:
				want += secretMark
			}
		}
		check(t, s, text, want)
	}
}
