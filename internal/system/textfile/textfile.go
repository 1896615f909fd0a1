// Package textfile reads the text that people save or type, in bounded time and
// memory. Text is UTF-8 unless a byte order mark says UTF-16. No encoding is
// guessed: other bytes pass through, for whoever shows them to replace.
package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TooLarge is the error for more bytes than this limit.
type TooLarge int

func (limit TooLarge) Error() string {
	return fmt.Sprintf("over the limit of %.3g MiB", float64(limit)/(1<<20))
}

// Read returns the text of a regular file of at most limit bytes. Any error is
// an [fs.PathError]; one from [Decode] comes with the text.
func Read(path string, limit int) (string, error) {
	data, readErr := ReadBytes(path, limit)
	text, _, err := Decode(data)
	return text, cmp.Or(readErr, withPath(path, err))
}

// ReadBytes is [Read] without the decoding.
func ReadBytes(path string, limit int) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a FIFO might never return
		return nil, withPath(path, errors.New("not a regular file"))
	case info.Size() > int64(limit):
		return nil, withPath(path, TooLarge(limit))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Some of the kernel's files pass for regular, give no size and never end.
	if info.Size() == 0 {
		return nil, nil
	}
	data, err := readAll(file, limit)
	return data, withPath(path, err)
}

// ReadFrom is [Read] for a stream.
func ReadFrom(r io.Reader, limit int) (string, error) {
	data, readErr := readAll(r, limit)
	text, _, err := Decode(data)
	return text, cmp.Or(readErr, err)
}

func readAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

func withPath(path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}

// A Mark is the byte order mark that a file begins with, or "".
type Mark string

// Decode returns data as text, and the mark with which to encode it again. With
// an error, the text is as much as could be made of it.
func Decode(data []byte) (string, Mark, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := string(decoded)
	if at := strings.IndexByte(text, 0); at >= 0 {
		return text, "", fmt.Errorf("line %d: a NUL byte, as in UTF-16 without a byte order mark; save the file as UTF-8", 1+strings.Count(text[:at], "\n"))
	}
	for _, mark := range [...]Mark{"", "\ufeff", "\xff\xfe", "\xfe\xff"} {
		if err == nil && string(mark.Encode(text)) == string(data) {
			return text, mark, nil
		}
	}
	return text, "", errors.New("the file begins as UTF-16 but is damaged; save it as UTF-8")
}

// Encode is the inverse of [Decode].
func (m Mark) Encode(text string) []byte {
	if order, wide := map[Mark]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}[m]; wide {
		text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text) // it replaces what it cannot encode
	}
	return []byte(string(m) + text)
}
