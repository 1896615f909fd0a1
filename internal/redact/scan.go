package redact

import (
	"iter"
	"strings"
)

// window is how far a scanner looks ahead before it decides. Whatever it then
// removes it skips, so no input makes it read the same bytes without bound.
const window = 128

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isSpace(c byte) bool  { return c == ' ' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// at is text[i], or zero beyond either end.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first index from i on whose byte is not in class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// skipBack returns where the run of class that ends at i begins.
func skipBack(text string, i int, class func(byte) bool) int {
	for i > 0 && class(text[i-1]) {
		i--
	}
	return i
}

// ahead ends text one window after i.
func ahead(text string, i int) string {
	return text[:min(len(text), i+window)]
}

func all(text string, class func(byte) bool) bool {
	return text != "" && skip(text, 0, class) == len(text)
}

func count(text string, class func(byte) bool) (n int) {
	for i := range len(text) {
		if class(text[i]) {
			n++
		}
	}
	return n
}

// runs yields each longest run of class.
func runs(text string, class func(byte) bool) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for i := 0; i < len(text); i++ {
			if end := skip(text, i, class); end > i {
				if !yield(Span{i, end}) {
					return
				}
				i = end
			}
		}
	}
}

// indexes yields where part occurs, without overlap.
func indexes(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], part)
			if i < 0 || !yield(from+i) {
				return
			}
			from += i + len(part)
		}
	}
}

// wordList is words with a space on both sides of each. Unlike a map, it is a
// constant and costs nothing at start-up.
type wordList string

func (l wordList) has(word string) bool {
	return word != "" && len(word) < 30 && !strings.Contains(word, " ") &&
		strings.Contains(string(l), " "+word+" ")
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
