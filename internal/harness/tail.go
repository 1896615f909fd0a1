package harness

import (
	"iter"
	"strings"
)

// maxReads bounds one call of Lines, in windows.
const maxReads = 16

// Tail follows a file that grows by lines. The zero Tail starts one Window
// before the end.
type Tail struct {
	begun  bool
	offset int64
	// midLine is set while offset is inside a line whose start was not read.
	midLine bool
}

// Lines yields the whole lines that are new since the last call, less any
// that is longer than a Window.
func (t *Tail) Lines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for range maxReads {
			if !t.begun {
				t.offset = -Window
			}
			data, offset := ReadAt(path, t.offset)
			whole := data[:strings.LastIndexByte(data, '\n')+1]
			if !t.begun {
				t.begun, t.midLine = true, offset > 0
			}
			t.offset = offset + int64(len(whole))
			if whole == "" && len(data) == Window {
				t.offset, t.midLine = offset+Window, true
				continue
			}
			for text := range strings.Lines(whole) {
				if !t.midLine && !yield(text) {
					return
				}
				t.midLine = false
			}
			if len(data) < Window {
				return
			}
		}
	}
}
