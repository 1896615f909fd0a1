package markdown

import (
	"slices"
	"strings"
)

// maxColumns bounds a header, to whose width an edit pads a row.
const maxColumns = 64

// A Table is a pipe table. Its edits move no lines.
type Table struct {
	Header []string
	Rows   []*Row
	Line   int // of the header
	End    int // the line after the last row

	doc       *Doc
	delimiter int // its line, or 0 without one
}

// A Row is a line of a table below its header.
type Row struct {
	// Cells are trimmed, with pipes unescaped. A short row has fewer than the header.
	Cells []string
	Line  int
	// Overflow is set if the line had too many cells. The extra ones are joined
	// to the last, since the usual cause is a bare pipe in a note.
	Overflow bool
}

// Cell returns the text in a column, or "" if the row or the table lacks it.
func (r *Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

func (d *Doc) scanTable(lines []string, at int) *Table {
	t := &Table{doc: d, Line: at, End: at + 1, Header: values(split(lines[at]))}
	if t.End < len(lines) && isDelimiter(lines[t.End]) {
		t.delimiter = t.End
		t.End++
	}
	for i := t.End; i < len(lines); i++ {
		text := lines[i]
		if text == "" {
			continue
		}
		if !isRow(text) {
			break
		}
		cells := split(text)
		if afterGap := i > t.End; afterGap {
			startsTable := i+1 < len(lines) && isDelimiter(lines[i+1])
			prose := len(cells) < len(t.Header)-1 || lines[at][0] == '|' && Introduces(text)
			if startsTable || text[0] != '|' && prose {
				break
			}
		}
		t.End = i + 1
		row := &Row{Line: i}
		cells, row.Overflow = fit(cells, len(t.Header), "|")
		row.Cells = values(cells)
		if !slices.Equal(row.Cells, t.Header) {
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// Introduces reports whether text is prose such as "Sub-steps: a | b | c".
func Introduces(text string) bool {
	lead, _, _ := strings.Cut(text, "|")
	return strings.Contains(lead, ": ") || strings.Contains(lead, ":*")
}

func isRow(text string) bool {
	if rest, bullet := CutBullet(text); bullet {
		return strings.HasPrefix(rest, "|")
	}
	return text[0] != '>' && text[0] != '#' && strings.Contains(text, "|")
}

// split returns the cells of a row with their padding and escapes.
func split(text string) []string {
	text = strings.TrimPrefix(trim(text), "|")
	cells := make([]string, 0, strings.Count(text, "|")+1)
	start := 0
	for i := range len(text) {
		if text[i] == '|' && (i == 0 || text[i-1] != '\\') {
			cells = append(cells, text[start:i])
			start = i + 1
		}
	}
	last := text[start:]
	comment := strings.HasPrefix(trim(last), "<!--") && strings.HasSuffix(last, "-->")
	if len(cells) == 0 || last != "" && !comment {
		cells = append(cells, last)
	}
	return cells
}

// fit joins the last cells so that n columns at most are left, and reports whether it joined any.
func fit(cells []string, n int, pipe string) ([]string, bool) {
	for len(cells) > n && trim(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > n {
		return append(cells[:n-1], strings.Join(cells[n-1:], pipe)), true
	}
	return cells, false
}

func values(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(trim(cell), `\|`, "|")
	}
	return cells
}

func pad(value string) string {
	if value == "" {
		return " "
	}
	return " " + strings.ReplaceAll(value, "|", `\|`) + " "
}

// FormatRow returns a table row. No value may hold a line break.
func FormatRow(values ...string) string {
	var b strings.Builder
	for _, value := range values {
		b.WriteString("|" + pad(value))
	}
	return b.String() + "|"
}

// FormatHeader returns a header row and its delimiter row.
func FormatHeader(titles ...string) []string {
	delimiter := "|"
	for _, title := range titles {
		delimiter += strings.Repeat("-", len(title)+2) + "|"
	}
	return []string{FormatRow(titles...), delimiter}
}

// Set changes one cell; the row's other cells keep their padding.
func (t *Table) Set(row *Row, column int, value string) {
	if row.Cell(column) != value {
		row.Cells = append(row.Cells, make([]string, len(t.Header)-len(row.Cells))...)
		row.Cells[column] = value
		t.rewrite(row.Line, column, pad(value))
	}
}

// AddColumn appends an empty column and returns its index, or -1 if the table
// has no room for one.
func (t *Table) AddColumn(title string) int {
	column := len(t.Header)
	if strings.Count(t.doc.Line(t.Line), "|")+3 > maxColumns { // it may gain outer pipes too
		return -1
	}
	t.rewrite(t.Line, column, pad(title))
	if t.delimiter > 0 {
		t.rewrite(t.delimiter, column, strings.Repeat("-", len(title)+2))
	}
	for _, row := range t.Rows {
		t.rewrite(row.Line, column, " ")
	}
	t.Header = append(t.Header, title)
	return column
}

func (t *Table) rewrite(line, column int, cell string) {
	text := t.doc.Line(line)
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	comment := ""
	if at := strings.LastIndex(text, "| <!--"); at >= 0 && strings.HasSuffix(text, "-->") {
		text, comment = text[:at+1], text[at+1:]
	}
	cells, _ := fit(split(text), len(t.Header), `\|`)
	for len(cells) < max(len(t.Header), column+1) {
		cells = append(cells, " ")
	}
	cells[column] = cell
	for i, cell := range cells {
		if strings.HasSuffix(cell, `\`) { // it would escape the pipe after it
			cells[i] += " "
		}
	}
	t.doc.SetLine(line, indent+"|"+strings.Join(cells, "|")+"|"+comment)
}
