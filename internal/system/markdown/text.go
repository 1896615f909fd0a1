package markdown

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff'
	})
}

// Valid replaces the bytes of s that are not UTF-8. Lines and cells keep them,
// so that an edit can write them back.
func Valid(s string) string { return strings.ToValidUTF8(s, "\ufffd") }

// OneLine turns any text into a single line that a cell gives back unchanged.
func OneLine(s string) string {
	s = trim(strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " "))
	if Empty(s) {
		return ""
	}
	return Valid(s)
}

// Empty reports whether s says nothing: it is blank, a dash, or one byte that is
// no character.
func Empty(s string) bool {
	return strings.Trim(s, "-–—− ") == "" || len(s) == 1 && !utf8.ValidString(s)
}

// Key reduces a heading, label or column title to lower-case words with one
// space between them, so that case, emphasis and emoji do not matter.
func Key(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	gap := false
	for _, r := range s {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = b.Len() > 0
			continue
		}
		if gap {
			b.WriteByte(' ')
			gap = false
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// Slug makes an identifier from the first words of a name.
func Slug(name string) string {
	words := strings.Fields(Key(name))
	return strings.Join(words[:min(len(words), 6)], "-")
}

// Unwrap removes bold and code marks that enclose the whole of s.
func Unwrap(s string) string {
	for _, mark := range [...]string{"**", "`"} {
		inner, opens := strings.CutPrefix(s, mark)
		inner, closes := strings.CutSuffix(inner, mark)
		if opens && closes && !Empty(trim(inner)) && !strings.Contains(inner, mark) {
			return Unwrap(trim(inner))
		}
	}
	return s
}

// Number reads a row number such as 3, 03, 3. or **3**.
func Number(s string) (int, bool) {
	n, err := strconv.Atoi(strings.Trim(s, "*_`#.) "))
	return n, err == nil && n >= 0
}

// CutBullet returns s without its list marker, and whether it had one.
func CutBullet(s string) (string, bool) {
	marker, rest, ok := strings.Cut(s, " ")
	if !ok {
		marker, rest, ok = strings.Cut(s, "\t")
	}
	switch strings.TrimLeft(marker, "0123456789") {
	case "-", "*", "+", "•", "–", ".", ")":
		if ok {
			return trim(rest), true
		}
	}
	return s, false
}

// Label returns the bold text that opens s, as in "**Pass 1:** scaffold".
func Label(s string) (label, rest string, ok bool) {
	if inner, bold := strings.CutPrefix(s, "**"); bold {
		label, rest, ok = strings.Cut(inner, "**")
	}
	return strings.TrimRight(label, ": "), strings.Trim(rest, ": "), ok
}
