// Package markdown finds headings and tables in Markdown as agents write it,
// and edits single lines while every other byte stays as it was.
//
// It is looser than CommonMark on purpose: a table with a blank line in it or
// without a delimiter row still means a table to the agent that wrote it.
package markdown

import (
	"maps"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// A Doc is a text file as lines. The zero value is an empty UTF-8 file.
type Doc struct {
	lines []line
	mark  textfile.Mark
	// queued holds the lines that Settle will add, by the index they go in at.
	queued map[int][]string
}

type line struct{ text, end string }

// Decode splits the bytes of a file into lines.
func Decode(data []byte) (*Doc, error) {
	text, mark, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	d := &Doc{mark: mark}
	d.lines = make([]line, 0, strings.Count(text, "\n")+1)
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			d.lines = append(d.lines, line{text: text})
			break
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

// Bytes returns the file in the encoding that it came in.
func (d *Doc) Bytes() []byte {
	var b strings.Builder
	for _, l := range d.lines {
		b.WriteString(l.text)
		b.WriteString(l.end)
	}
	return d.mark.Encode(b.String())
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
