package markdown

import (
	"slices"
	"strings"
)

// Kind says what a Block is.
type Kind int

// The kinds of block.
const (
	Text Kind = iota
	Heading
	Rule
	Grid
)

// A Block is a table, or one line that is not blank.
type Block struct {
	Kind  Kind
	Line  int    // counted from 0
	Level int    // of a Heading
	Text  string // of a Heading or Text, trimmed
	Table *Table // of a Grid
}

// Blocks returns what a reader of the file sees: front matter, comments and
// fenced code are left out.
func (d *Doc) Blocks() []Block {
	lines := d.visible()
	most := 0 // the rows of a table are most of a file, and make one block
	for i, text := range lines {
		if text != "" && (text[0] != '|' || i == 0 || !strings.HasPrefix(lines[i-1], "|")) {
			most++
		}
	}
	blocks := make([]Block, 0, most)
	for i := 0; i < len(lines); i++ {
		text := lines[i]
		if text == "" {
			continue
		}
		b := Block{Line: i, Text: text}
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		level := len(text) - len(strings.TrimLeft(text, "#"))
		switch {
		// Before headings: without outer pipes, a header row begins "# |".
		case (text[0] == '|' || text[0] != '>' && strings.Contains(text, "|") && isDelimiter(next)) &&
			strings.Count(text, "|") <= maxColumns:
			b.Kind, b.Table = Grid, d.scanTable(lines, i)
			i = b.Table.End - 1
		case level > 0 && level <= 6:
			b.Kind, b.Level, b.Text = Heading, level, trim(strings.Trim(text, "#"))
		case isRule(text):
			b.Kind = Rule
		case underlines(next) && (i == 0 || lines[i-1] == "") && !strings.ContainsAny(text, ":*>."):
			b.Kind, b.Level = Heading, 2
			if next[0] == '=' {
				b.Level = 1
			}
			i++
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// visible returns every line trimmed, and "" for those that are hidden. A
// fence or comment that never closes hides nothing, or a stray one would
// silently swallow the rest of the file.
func (d *Doc) visible() []string {
	lines := make([]string, len(d.lines))
	for i, l := range d.lines {
		lines[i] = trim(l.text)
	}
	closed := findClosers(lines)
	for i := 0; i < len(lines); i++ {
		text, end := lines[i], i+1
		var mark string
		switch {
		case i == 0 && text == "---" && len(lines) > 1 && opensFrontMatter(lines[1]):
			mark = "---"
		case strings.HasPrefix(text, "<!--"):
			mark, end = commentEnd, i
		case strings.HasPrefix(text, "~~~"), strings.HasPrefix(text, "```"):
			info := strings.TrimLeft(text, text[:1])
			if !strings.Contains(info, "`") {
				mark = text[:len(text)-len(info)]
			}
		}
		if mark == "" || !closed.from(end, mark) {
			continue
		}
		for !closes(lines[end], mark) {
			end++
		}
		clear(lines[i : end+1])
		i = end
	}
	return lines
}

const commentEnd = "-->"

// closers knows which marks are closed further down, so that no search for an
// end is in vain.
type closers struct {
	// comment is the last line that ends a comment, or -1.
	comment int
	// runs holds, for a character, the last line that closes a run of each length.
	runs map[byte][]int
}

func findClosers(lines []string) closers {
	c := closers{comment: -1, runs: map[byte][]int{}}
	for i, text := range slices.Backward(lines) {
		switch {
		case strings.Contains(text, commentEnd):
			c.comment = max(c.comment, i)
		case len(text) >= 3 && strings.Trim(text, text[:1]) == "":
			for len(c.runs[text[0]]) <= len(text) {
				c.runs[text[0]] = append(c.runs[text[0]], i)
			}
		}
	}
	return c
}

// from reports whether mark is closed on line i or below it.
func (c closers) from(i int, mark string) bool {
	if mark == commentEnd {
		return c.comment >= i
	}
	last := c.runs[mark[0]]
	return len(mark) < len(last) && last[len(mark)] >= i
}

func opensFrontMatter(text string) bool {
	key, _, ok := strings.Cut(text, ":")
	return ok && !strings.ContainsAny(key, " #*")
}

func closes(text, mark string) bool {
	if mark == commentEnd {
		return strings.Contains(text, mark)
	}
	return strings.HasPrefix(text, mark) && strings.Trim(text, mark[:1]) == ""
}

func isRule(text string) bool {
	return len(text) >= 3 && strings.Contains("-*_", text[:1]) && strings.Trim(text, text[:1]+" ") == ""
}

func underlines(text string) bool {
	return len(text) >= 3 && (strings.Trim(text, "=") == "" || strings.Trim(text, "-") == "")
}

func isDelimiter(text string) bool {
	return strings.Trim(text, "|-:+= \t\u00a0") == "" && strings.Contains(text, "|") && strings.ContainsAny(text, "-=")
}
