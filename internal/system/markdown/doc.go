// Package markdown finds headings and tables in Markdown as agents write it,
// and edits single lines while every other byte stays as it was.
//
// It is looser than CommonMark on purpose: a table with a blank line in it or
// without a delimiter row still means a table to the agent that wrote it.
package markdown

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// A Doc is a text file as lines. The zero value is an empty UTF-8 file.
type Doc struct {
	lines []line
	bom   bool
	wide  byteOrder // nil unless the file is UTF-16
	// queued holds the lines that Settle will add, by the index they go in at.
	queued map[int][]string
}

type line struct{ text, end string }

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// Decode splits data, which is UTF-8, UTF-16 or Windows-1252, into lines.
func Decode(data []byte) (*Doc, error) {
	d := &Doc{wide: wideOrder(data)}
	text := string(data)
	if d.wide != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = d.wide.Uint16(data[2*i:])
		}
		runes := utf16.Decode(units)
		if len(data)%2 != 0 || !slices.Equal(utf16.Encode(runes), units) {
			return nil, errors.New("line 1: the file begins as UTF-16 but is damaged; save it as UTF-8")
		}
		text = string(runes)
	}
	text, d.bom = strings.CutPrefix(text, byteOrderMark)
	d.lines = make([]line, 0, strings.Count(text, "\n")+1)
	for text != "" {
		end := strings.IndexAny(text, "\r\n\x00")
		switch {
		case end < 0:
			d.lines = append(d.lines, line{text: text})
			return d, nil
		case text[end] == 0:
			return nil, fmt.Errorf("line %d: a NUL byte, so this is not text; save it as UTF-8", len(d.lines)+1)
		}
		next := end + 1
		if strings.HasPrefix(text[end:], "\r\n") {
			next++
		}
		d.lines = append(d.lines, line{text[:end], text[end:next]})
		text = text[next:]
	}
	return d, nil
}

// wideOrder recognises UTF-16 by its mark, or by the zero half of a first
// character that is ASCII.
func wideOrder(data []byte) byteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// Bytes returns the file in the encoding that it came in.
func (d *Doc) Bytes() []byte {
	var b bytes.Buffer
	if d.bom {
		b.WriteString(byteOrderMark)
	}
	for _, l := range d.lines {
		b.WriteString(l.text)
		b.WriteString(l.end)
	}
	if d.wide == nil {
		return b.Bytes()
	}
	out := make([]byte, 0, 2*b.Len())
	for _, unit := range utf16.Encode(bytes.Runes(b.Bytes())) {
		out = d.wide.AppendUint16(out, unit)
	}
	return out
}

// Len returns the number of lines.
func (d *Doc) Len() int { return len(d.lines) }

// Line returns line i, counted from 0, without its ending.
func (d *Doc) Line(i int) string { return d.lines[i].text }

// Blank reports whether line i holds only white space.
func (d *Doc) Blank(i int) bool { return trim(d.lines[i].text) == "" }

// SetLine replaces the text of line i and keeps its ending.
func (d *Doc) SetLine(i int, text string) { d.lines[i].text = text }

// Splice replaces n lines at index at with texts, which end as the file's
// first line does. Line numbers in earlier results of Blocks go stale.
func (d *Doc) Splice(at, n int, texts ...string) {
	d.lines = slices.Replace(d.lines, at, at+n, d.linesAt(at, texts)...)
	if len(d.queued) == 0 {
		return
	}
	moved := make(map[int][]string, len(d.queued))
	for i, queued := range d.queued {
		if i > at {
			i = max(at, i-n) + len(texts)
		}
		moved[i] = append(moved[i], queued...)
	}
	d.queued = moved
}

// linesAt returns texts as lines to put at an index, and ends the line before it.
func (d *Doc) linesAt(at int, texts []string) []line {
	end := "\n"
	if len(d.lines) > 0 && d.lines[0].end != "" {
		end = d.lines[0].end
	}
	if at > 0 && d.lines[at-1].end == "" {
		d.lines[at-1].end = end
	}
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i] = line{text, end}
	}
	return lines
}

// Queue notes texts to insert at an index. No line moves until [Doc.Settle],
// so that any number of insertions cost one pass.
func (d *Doc) Queue(at int, texts ...string) {
	if d.queued == nil {
		d.queued = map[int][]string{}
	}
	d.queued[at] = append(d.queued[at], texts...)
}

// Settle inserts what has been queued, and reports whether there was any.
func (d *Doc) Settle() bool {
	if len(d.queued) == 0 {
		return false
	}
	lines, done := make([]line, 0, len(d.lines)+2*len(d.queued)), 0
	for _, at := range slices.Sorted(maps.Keys(d.queued)) {
		added := d.linesAt(at, d.queued[at])
		lines, done = append(append(lines, d.lines[done:at]...), added...), at
	}
	d.lines, d.queued = append(lines, d.lines[done:]...), nil
	return true
}

// Remove deletes the lines at indexes, which must ascend. Nothing may be queued.
func (d *Doc) Remove(indexes []int) {
	kept := d.lines[:0]
	for i, l := range d.lines {
		if len(indexes) > 0 && indexes[0] == i {
			indexes = indexes[1:]
		} else {
			kept = append(kept, l)
		}
	}
	d.lines = kept
}
