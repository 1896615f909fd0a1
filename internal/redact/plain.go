package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escape             = '\x1b'
	zeroWidthNonJoiner = '\u200c'
	zeroWidthJoiner    = '\u200d'
	keycap             = "\u20e3"
)

// Plain drops terminal escapes, invalid UTF-8, and control, direction and
// other invisible characters. It keeps "\n", and turns a tab into a space and
// a Unicode line separator into "\n". It removes no secrets.
func Plain(text string) string {
	if all(text, func(c byte) bool { return ' ' <= c && c <= '~' || c == '\n' }) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	var last rune
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch {
		case r == '\t':
			r = ' '
		case r == '\n', r == '\u0085', r == '\u2028', r == '\u2029':
			r = '\n'
		case r == escape:
			i = skipEscape(text, i)
			continue
		case 0x80 <= r && r <= 0x9f:
			// Each of these is an escape and a letter in one character.
			i = skipSequence(text, i, byte(r-0x40))
			continue
		case r == utf8.RuneError && size == 1, invisible(r, last, text[i:]):
			continue
		}
		out.WriteRune(r)
		last = r
	}
	return out.String()
}

// skipEscape returns the end of the sequence whose escape ends at i. A space ends
// one that was cut short, or the next word would lose the letter that a token is known by.
func skipEscape(text string, i int) int {
	end := skip(text, i, func(c byte) bool { return '!' <= c && c <= '/' })
	switch c := at(text, end); {
	case c < '0' || c > '~':
		return i
	case end > i:
		return end + 1
	default:
		return skipSequence(text, end+1, c)
	}
}

// skipSequence returns the end of what follows the introducer kind. A string
// that is never terminated ends with its line.
func skipSequence(text string, i int, kind byte) int {
	switch kind {
	case '[':
		i = skip(text, i, func(c byte) bool { return '!' <= c && c <= '?' })
		if isDigit(text[i-1]) && strings.HasPrefix(text[i:], " q") {
			i++ // the cursor's shape
		}
		if c := at(text, i); '@' <= c && c <= '~' {
			i++
		}
	case ']', 'P', 'X', '^', '_':
		if n := strings.IndexAny(text[i:], "\a\x1b\n\u009c"); n >= 0 {
			return i + n
		}
		return len(text)
	}
	return i
}

// invisible reports whether r draws nothing and could therefore split a secret
// unseen. Joiners and selectors stay where they shape the character before.
func invisible(r, last rune, rest string) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == zeroWidthJoiner, r == zeroWidthNonJoiner:
		return !shaped(last)
	case unicode.Is(unicode.Variation_Selector, r):
		return !shaped(last) && !strings.HasPrefix(rest, keycap)
	}
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

// shaped reports whether r is an emoji or belongs to a script with joining
// forms. Those all lie above Latin, Greek and Cyrillic.
func shaped(r rune) bool {
	return r == '©' || r == '®' ||
		r >= 0x590 && !unicode.In(r, unicode.Latin, unicode.Z, unicode.Cf)
}
