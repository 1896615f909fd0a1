package harness_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// FuzzLines grows a file by pieces whose sizes lie around a Window, and compares
// both readers with splitting the whole text.
func FuzzLines(f *testing.F) {
	f.Add([]byte{9, 1, 0, 17, 8}, uint8(1))
	f.Add([]byte{17, 27, 13, 2, 29, 9, 10}, uint8(3))
	f.Add([]byte{5, 6, 1, 7, 16}, uint8(2))
	f.Fuzz(func(t *testing.T, pieces []byte, windows uint8) {
		s, tail := adaptertest.New(t), new(harness.Tail)
		path := filepath.Join(s.User, "transcript")
		followed := slices.Collect(tail.Lines(path))
		var text string
		for i, b := range pieces[:min(len(pieces), 8)] {
			piece := strings.Repeat(string(rune('a'+i)), max(0, int(b>>1&3)*harness.Window/2+int(b>>3&7)-2)) + "\n"[:b&1]
			s.Append(path, piece)
			text += piece
			followed = slices.AppendSeq(followed, tail.Lines(path))
		}

		if first := strings.Join(slices.Collect(harness.FirstLines(path)), ""); first != text[:min(len(text), harness.Window)] {
			t.Errorf("FirstLines gave %d bytes of %d", len(first), len(text))
		}

		reach := 1 + int(windows%4)
		var short, last []string
		offset := 0
		for line := range strings.Lines(text) {
			if whole := strings.HasSuffix(line, "\n"); whole {
				if len(line) <= harness.Window {
					short = append(short, line)
				}
				// A line is known to be whole from the newline before it.
				if offset > len(text)-reach*harness.Window || len(text) <= reach*harness.Window {
					last = slices.Insert(last, 0, line)
				}
			}
			offset += len(line)
		}
		if !slices.Equal(followed, short) {
			t.Errorf("Tail gave %d lines, which are not the file's %d short ones", len(followed), len(short))
		}
		if got := slices.Collect(harness.LastLines(path, reach)); !slices.Equal(got, last) {
			t.Errorf("LastLines gave %d lines, which are not the file's last %d", len(got), len(last))
		}
	})
}
