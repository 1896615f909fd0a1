package harness

import (
	"strings"

	"github.com/meanwhile/meanwhile/internal/event"
)

// Edit is what an edit tool did to one file.
type Edit struct {
	Path           string
	Added, Removed int
}

// AddTo puts the edit into the end of its call.
func (edit Edit) AddTo(e *event.Event) {
	if edit.Path != "" && !e.Failed {
		e.Files = append(e.Files, edit.Path)
		e.Added += max(edit.Added, 0)
		e.Removed += max(edit.Removed, 0)
	}
}

// Count takes in one line of a hunk.
func (edit *Edit) Count(line string) {
	switch {
	case strings.HasPrefix(line, "+"):
		edit.Added++
	case strings.HasPrefix(line, "-"):
		edit.Removed++
	}
}

// CountLines returns how many lines a file's content has.
func CountLines(content string) (n int) {
	for range strings.Lines(content) {
		n++
	}
	return n
}
