package harness

import (
	"bufio"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// Adapters read files only through these functions, which pass over a FIFO or
// a device and bound what they take: a hook must neither hang nor grow.
const (
	// Window is how much of a transcript is read at once, whatever its size.
	Window = 256 << 10
	// firstRead is often all that a hook needs, and each fresh page costs it time.
	firstRead = 8 << 10
	// MaxSettings is the size of the largest settings file that is read or edited.
	MaxSettings = 4 << 20
)

// ReadSettings returns a harness's settings file, less a UTF-8 byte order mark.
// UTF-16 is not decoded, so that doctor can name it as what the harness trips on.
func ReadSettings(path string) (string, error) {
	data, err := textfile.ReadBytes(path, MaxSettings)
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

// Head returns the first Window of a file, or "".
func Head(path string) string {
	data, _ := ReadAt(path, 0)
	return data
}

// open returns a regular file and its size, or nil.
func open(path string) (*os.File, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	f, _ := os.Open(path)
	return f, info.Size()
}

func read(f *os.File, offset, size int64) string {
	data := make([]byte, size)
	n, _ := f.ReadAt(data, offset) // what was read will do
	return unsafe.String(unsafe.SliceData(data), n)
}

// ReadAt returns up to Window bytes from offset, which counts from the end if
// it is negative, and the offset of the first of them.
func ReadAt(path string, offset int64) (string, int64) {
	f, size := open(path)
	if f == nil {
		return "", max(offset, 0)
	}
	defer f.Close()
	if offset < 0 {
		offset = max(0, size+offset)
	}
	offset = min(offset, size)
	return read(f, offset, min(Window, size-offset)), offset
}

// FirstLines yields the lines of Head, and reads no more than its caller takes.
func FirstLines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		f, _ := open(path)
		if f == nil {
			return
		}
		defer f.Close()
		for r := bufio.NewReaderSize(io.LimitReader(f, Window), firstRead); ; {
			if line, _ := r.ReadString('\n'); line == "" || !yield(line) {
				return
			}
		}
	}
}

// LastLines yields the whole lines in a file's last windows, newest first.
func LastLines(path string, windows int) iter.Seq[string] {
	return func(yield func(string) bool) {
		f, offset := open(path)
		if f == nil {
			return
		}
		defer f.Close()
		first := max(0, offset-int64(windows)*Window)
		// pieces is what has been read of the next line, back from its newline.
		var pieces []string
		flush := func(beginning string) bool {
			line := beginning
			slices.Reverse(pieces)
			if len(pieces) > 0 {
				line += strings.Join(pieces, "")
			}
			pieces = pieces[:0]
			return !strings.HasSuffix(line, "\n") || yield(line)
		}
		for step := int64(firstRead); offset > first; step = min(2*step, Window) {
			size := min(step, offset-first)
			offset -= size
			data := read(f, offset, size)
			if int64(len(data)) < size {
				return // the file has shrunk
			}
			for cut := len(data); ; {
				cut = strings.LastIndexByte(data[:cut], '\n')
				if cut < 0 {
					break
				}
				if !flush(data[cut+1:]) {
					return
				}
				data = data[:cut+1]
			}
			pieces = append(pieces, data)
		}
		if first == 0 {
			flush("")
		}
	}
}
