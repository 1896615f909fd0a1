package view

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/meanwhile/meanwhile/internal/redact"
)

const (
	sep      = " · "
	sepCells = 3

	// maxBytes bounds the work that one string can cause. A report's field of
	// 280 characters is well within it.
	maxBytes = 2048
	// maxName is the cells that a name may take, however wide the terminal.
	maxName = 64
	// maxListed is the entries of a list that are spelled out before "+N".
	maxListed = 8
)

// clean makes untrusted text safe to print within one line.
func clean(s string) string { return cleanWithin(s, maxBytes) }

func cleanWithin(s string, limit int) string {
	s = redact.Plain(s)
	s = strings.ToValidUTF8(s[:min(len(s), limit)], "")
	if strings.Contains(s, "  ") || strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		s = strings.Join(strings.Fields(s), " ")
	}
	return trimStart(strings.TrimRight(s, " "))
}

// trimStart drops leading spaces, and marks, which would combine with whatever
// is printed before s and change its width.
func trimStart(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool {
		return r == ' ' || unicode.In(r, unicode.M, unicode.Cf)
	})
}

func cleanName(s string) string { return cut(clean(s), maxName) }

// Cells is the width of s, styles aside. Some terminals measure an emoji
// sequence as one glyph and some as its parts; the larger figure fits both.
// Most lines are narrow throughout, and are spared the libraries' tables, which
// take as long to build as a status line takes to run.
func Cells(s string) int {
	n, painting := 0, false
	for _, r := range s {
		switch {
		case painting || r == '\x1b':
			painting = r != 'm'
		case narrow(r):
			n++
		default:
			return max(ansi.StringWidth(s), ansi.StringWidthWc(s))
		}
	}
	return n
}

// narrow reports that r is known to take one cell: Latin, Greek and Cyrillic
// letters, the usual punctuation, and our own marks.
func narrow(r rune) bool {
	return r < utf8.RuneSelf || 'À' <= r && r <= 'ɏ' || 'Α' <= r && r <= 'ҁ' || '‐' <= r && r <= '‧' ||
		strings.ContainsRune("·«»°←→│╷─▌●◆○−✓", r)
}

// fits spares short text the measuring: no character has more cells than bytes.
func fits(s string, room int) bool { return len(s) <= room || Cells(s) <= room }

// prefix is the longest run of whole characters that starts s and fits room.
// Like cut and wrap, it takes text that has not been painted.
func prefix(s string, room int) string {
	end := 0
	for end < len(s) {
		cluster, _ := ansi.FirstGraphemeCluster(s[end:], ansi.GraphemeWidth)
		room -= Cells(cluster)
		if room < 0 {
			break
		}
		end += len(cluster)
	}
	return s[:end]
}

// cut shortens s to room, ending it with an ellipsis if anything was lost.
func cut(s string, room int) string {
	if fits(s, room) {
		return s
	}
	if room < Cells("…") {
		return ""
	}
	return strings.TrimRight(prefix(s, room-Cells("…")), " ·…") + "…"
}

// firstFit is the first of forms that fits room, or else the last one, cut.
func firstFit(room int, forms ...string) string {
	for _, form := range forms {
		if fits(form, room) {
			return form
		}
	}
	return cut(forms[len(forms)-1], room)
}

// wrap breaks s into at most limit lines of room cells. The last is cut if
// text remains.
func wrap(s string, room, limit int) []string {
	var lines []string
	for len(lines) < limit-1 && !fits(s, room) {
		end := breakPoint(s, len(prefix(s, room)))
		if end == 0 {
			break // not even one character fits
		}
		lines = append(lines, strings.TrimRight(s[:end], " "))
		s = trimStart(s[end:])
		if s == "" {
			return lines
		}
	}
	return append(lines, cut(s, room))
}

// breakPoint is the last offset up to end where a line may end: at a space, or
// before a character of a script that has no spaces, which also keeps closing
// punctuation off the start of a line. A longer word is broken at end.
func breakPoint(s string, end int) int {
	if end == len(s) {
		return end
	}
	for i := end; i > 0; i-- {
		r, _ := utf8.DecodeRuneInString(s[i:])
		if r == ' ' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			return i
		}
	}
	return end
}

// Join puts the separator between the parts that are not empty.
func Join(parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 {
			b.WriteString(sep)
		}
		b.WriteString(part)
	}
	return b.String()
}

// lists is the forms of a list of total entries that begins with items, from
// all of items down to the first alone. Each ends with "+N" for the rest.
func lists(items []string, between string, total int) []string {
	var forms []string
	for n := len(items); n > 0; n-- {
		form := strings.Join(items[:n], between)
		if total > n {
			form += " +" + strconv.Itoa(total-n)
		}
		forms = append(forms, form)
	}
	return forms
}
