package native

import (
	"io"
	"os"
	"strings"
)

const (
	// Window is how much of a transcript is read at once, whatever its size.
	Window = 256 << 10
	// maxText is how much of one piece of text is searched for a check-in.
	maxText = 64 << 10
)

// Clip drops the whole lines of text past maxText: a secret cut in two would
// no longer be recognised. What is left is still too long to be a bare reply.
func Clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return text[:strings.LastIndexByte(text[:maxText], '\n')+1] + strings.Repeat("\n\nThe text goes on.", 20)
}

// ReadAt returns up to Window bytes from offset, which counts from the end if
// it is negative, and the offset of the first of them.
func ReadAt(path string, offset int64) (string, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", max(offset, 0)
	}
	if offset < 0 {
		offset = max(0, info.Size()+offset)
	}
	if offset >= info.Size() {
		return "", info.Size()
	}
	f, err := os.Open(path)
	if err != nil {
		return "", offset
	}
	defer f.Close()
	var data strings.Builder
	size := min(Window, info.Size()-offset)
	data.Grow(int(size))
	_, _ = io.Copy(&data, io.NewSectionReader(f, offset, size)) // what was read will do
	return data.String(), offset
}
