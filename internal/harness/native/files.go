package native

import (
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
)

// Adapters read files only through these functions, which pass over a FIFO or
// a device and bound what they take: a hook must neither hang nor grow.
const (
	// Window is how much of a transcript is read at once, whatever its size.
	Window = 256 << 10
	// maxSettings is the largest settings file that an install edits, too.
	maxSettings = 4 << 20
)

// ReadSettings returns all of a settings file, less its byte order mark.
func ReadSettings(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSettings {
		return "", fmt.Errorf("%s is not a regular file of at most 4 MiB", path)
	}
	data, err := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

// Head returns the first Window of a file, or "".
func Head(path string) string {
	data, _ := ReadAt(path, 0)
	return data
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

// LastLines yields the whole lines in a file's last windows, newest first.
func LastLines(path string, windows int) iter.Seq[string] {
	return func(yield func(string) bool) {
		// pieces is what has been read of the next line, back from its newline.
		var pieces []string
		data, offset := ReadAt(path, -Window)
		flush := func(beginning string) bool {
			line := beginning
			if slices.Reverse(pieces); len(pieces) > 0 {
				line += strings.Join(pieces, "")
			}
			pieces = pieces[:0]
			return !strings.HasSuffix(line, "\n") || yield(line)
		}
		for n := 1; ; n++ {
			for cut := len(data); ; {
				if cut = strings.LastIndexByte(data[:cut], '\n'); cut < 0 {
					break
				}
				if !flush(data[cut+1:]) {
					return
				}
				data = data[:cut+1]
			}
			if offset == 0 {
				flush(data)
				return
			}
			start := max(0, offset-Window)
			if n >= windows {
				return
			}
			earlier, _ := ReadAt(path, start)
			if int64(len(earlier)) < offset-start {
				return // the file has shrunk
			}
			pieces, data, offset = append(pieces, data), earlier[:offset-start], start
		}
	}
}
