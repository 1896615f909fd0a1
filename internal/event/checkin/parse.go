package checkin

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/redact"
)

// line is a line of text, except that a block such as fenced code or a private
// key never ends one. So no block is divided before the scrubber sees it.
type line struct {
	text   string
	blocks []redact.Span
	labels []label
}

// candidate is a labelled check-in, not yet scrubbed or judged.
type candidate struct {
	values values
	labels int
	rest   string // the text around it
}

// find looks for a check-in in tidy text. Unless the text is visible, a value
// is only what shares a line with its label.
func (r Reader) find(text string, visible bool) (candidate, bool) {
	blocks := r.Scrubber.Blocks(text)
	if c, ok := parse(splitLines(text, blocks), visible); ok {
		return c, true
	}
	// Models put the check-in itself in a fence. With a longer answer around
	// it, or with anything else inside, a fence is an example or data.
	if len(blocks) != 1 {
		return candidate{}, false
	}
	block := text[blocks[0].Start:blocks[0].End]
	around := strings.TrimSpace(text[:blocks[0].Start] + text[blocks[0].End:])
	inner := strings.Trim(block, "`~")
	if inner == block || visible && weight(around) >= resultLength {
		return candidate{}, false
	}
	if info, body, ok := strings.Cut(inner, "\n"); ok && !strings.ContainsAny(strings.TrimSpace(info), " "+colons) {
		inner = body
	}
	c, ok := parse(splitLines(inner, r.Scrubber.Blocks(inner)), visible)
	if !ok || c.labels < 2 || c.rest != "" && !cardTitle(c.rest) {
		return candidate{}, false
	}
	c.rest = around
	return c, true
}

func cardTitle(text string) bool {
	return !strings.Contains(text, "\n") && (strings.HasPrefix(text, "Progress") || vague(text))
}

func splitLines(text string, blocks []redact.Span) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	var inside []redact.Span
	start := 0
	for i := 0; i <= len(text); i++ {
		if len(blocks) > 0 && blocks[0].Start == i {
			inside = append(inside, redact.Span{Start: i - start, End: blocks[0].End - start})
			i, blocks = blocks[0].End-1, blocks[1:]
		} else if i == len(text) || text[i] == '\n' {
			lines = append(lines, line{text: text[start:i], blocks: inside})
			start, inside = i+1, nil
		}
	}
	return lines
}

// markLabels fills in the labels of each line.
func markLabels(lines []line, visible bool) {
	var leading [fieldCount]bool
	for i := range lines {
		ln := &lines[i]
		if l, ok := leadingLabel(ln.text); ok && (len(ln.blocks) == 0 || ln.blocks[0].Start >= l.end) {
			ln.labels = []label{l}
			leading[l.field] = true
		}
	}
	for i := range lines {
		ln := &lines[i]
		if len(ln.labels) > 0 {
			ln.labels = append(ln.labels, inlineLabels(*ln, ln.labels[0].end, ln.labels[0].lower, leading)...)
		} else if visible && !leading[current] {
			// "Quick update. Current: …", with more labels here or below.
			labels := inlineLabels(*ln, 0, false, leading)
			if len(labels) > 0 && labels[0].field == current && (len(labels) > 1 || leading != [fieldCount]bool{}) {
				ln.labels = labels
			}
		}
	}
}

// group is the lines from first to last, whose labels name no field twice.
type group struct {
	first, last int
	seen        [fieldCount]bool
	labels      int
}

// rank is zero for a group that is no check-in: "Found:" and "Next:" are how
// many a result is laid out.
func (g group) rank() int {
	switch {
	case g.seen[current] && g.labels > 1:
		return 2
	case g.seen[current] || g.labels > 2:
		return 1
	}
	return 0
}

// bestGroup prefers the last of equals, as a draft comes before its revision.
func bestGroup(lines []line) (best group) {
	var g group
	for i, ln := range lines {
		for _, l := range ln.labels {
			if g.seen[l.field] {
				g = group{}
			}
		}
		for _, l := range ln.labels {
			if g.labels == 0 {
				g.first = i
			}
			g.seen[l.field], g.last = true, i
			g.labels++
		}
		if len(ln.labels) > 0 && g.rank() >= best.rank() {
			best = g
		}
	}
	return best
}

func parse(lines []line, visible bool) (candidate, bool) {
	markLabels(lines, visible)
	g := bestGroup(lines)
	if g.rank() == 0 {
		return candidate{}, false
	}
	c := candidate{labels: g.labels}
	var rest []string
	for i := 0; i < len(lines); i++ {
		ln := lines[i]
		if i < g.first || i > g.last || len(ln.labels) == 0 {
			rest = append(rest, ln.text)
			continue
		}
		rest = append(rest, ln.text[:ln.labels[0].start])
		last := ln.labels[len(ln.labels)-1]
		for j, l := range ln.labels[:len(ln.labels)-1] {
			c.values[l.field] = trimValue(strings.TrimRight(ln.text[l.end:ln.labels[j+1].start], " /|;,·•-–—；，"))
		}
		parts, closing := []string{trimValue(ln.text[last.end:])}, i == g.last
		if visible {
			var used int
			parts, used = continuation(parts[0], lines[i+1:], closing)
			i += used
		}
		c.values[last.field] = strings.Join(parts, "\n")
		if closing {
			// Nothing marks where the last value ends and an answer begins.
			// Whatever is past one full line of a card may be the answer.
			rest = append(append(rest, beyond(parts[0], redact.FieldLimit)), parts[1:]...)
		}
	}
	c.rest = strings.TrimSpace(strings.Join(rest, "\n"))
	return c, true
}

// continuation returns the lines of a value that began as first, and how many
// of lines it used. A value ends with its paragraph. The closing one ends
// sooner, at the first line that is not plainly part of it.
func continuation(first string, lines []line, closing bool) (parts []string, used int) {
	parts = []string{first}
	list := false
	for i, ln := range lines {
		text := strings.TrimLeft(ln.text, " >")
		r, _ := utf8.DecodeRuneInString(text)
		item, bullet := cutBullet(text)
		switch {
		case len(ln.labels) > 0, r == '#':
			return parts, used
		case text == "" && parts[0] == "":
			continue
		case parts[0] == "":
			parts[0], list = trimValue(item), bullet
		case text == "", closing && (!list || !bullet) && !unicode.IsLower(r) && !strings.HasPrefix(ln.text, "  "):
			return parts, used
		default:
			if last := &parts[len(parts)-1]; bullet && *last != "" && !strings.ContainsAny((*last)[len(*last)-1:], ".:;,!?`~-") {
				*last += ";" // keeps the items apart once they share a line
			}
			parts = append(parts, item)
		}
		used = i + 1
	}
	return parts, used
}

func cutBullet(text string) (item string, ok bool) {
	for _, bullet := range [...]string{"- ", "* ", "+ ", "• "} {
		if item, ok := strings.CutPrefix(text, bullet); ok {
			return item, true
		}
	}
	digits := strings.TrimLeft(text, "0123456789")
	if len(digits) < len(text) && (strings.HasPrefix(digits, ". ") || strings.HasPrefix(digits, ") ")) {
		return digits[2:], true
	}
	return text, false
}

// trimValue drops what closes the markup that a label's line opened.
func trimValue(value string) string {
	value = strings.Trim(value, " |\u3000\u00a0")
	for _, mark := range [...]string{"**", `"`} {
		if strings.Count(value, mark) == 1 {
			value = strings.TrimSuffix(strings.TrimPrefix(value, mark+" "), mark)
		}
	}
	if quoted := strings.TrimSuffix(value, ","); strings.Count(quoted, `"`) == 2 && quoted[0] == '"' && quoted[len(quoted)-1] == '"' {
		return quoted[1 : len(quoted)-1]
	}
	return value
}

// beyond returns text without its first n runes.
func beyond(text string, n int) string {
	for i := range text {
		n--
		if n < 0 {
			return text[i:]
		}
	}
	return ""
}
