package checkin

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// dense reports whether r is of a script in which spaces do not mark off each
// word, so that meaning has to be counted by the character.
func dense(r rune) bool {
	return r >= 0xe00 && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// words returns the words of text in lower case, without punctuation or
// apostrophes. Each dense character is a word.
func words(text string) []string {
	text = strings.Map(func(r rune) rune {
		if r == '\'' || r == '’' {
			return -1
		}
		return lowerRune(r)
	}, text)
	var list []string
	start := -1
	for i, r := range text {
		part := unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) && start >= 0
		if start >= 0 && (!part || dense(r)) {
			list, start = append(list, text[start:i]), -1
		}
		if dense(r) {
			list = append(list, text[i:i+utf8.RuneLen(r)])
		} else if part && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		list = append(list, text[start:])
	}
	return list
}

// wordList is words as [words] returns them, with a space on both sides of
// each. Unlike a map, it is a constant and costs nothing at start-up.
type wordList string

func (l wordList) has(word string) bool {
	return strings.Contains(string(l), " "+word+" ")
}

// sentences yields the sentences of text, each with the space that follows it.
// A semicolon ends one too.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, ended := 0, false
		for i, r := range text {
			if ended && !unicode.IsSpace(r) {
				if !yield(text[start:i]) {
					return
				}
				start, ended = i, false
			}
			switch r {
			case '\n', '。', '！', '？', '；':
				ended = true
			case '.', '!', '?', ';':
				ended = strings.HasPrefix(text[i+1:], " ") && !abbreviation(text[start:i])
			}
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

func abbreviation(before string) bool {
	const abbreviations wordList = " approx ca e.g est i.e vs "
	return abbreviations.has(strings.ToLower(before[strings.LastIndexAny(before, " (")+1:]))
}

// withoutMarks drops what the scrubber left in place of code, secrets and paths.
func withoutMarks(text string) string {
	for _, mark := range [...]string{"[redacted]", "[code]", "[path]"} {
		text = strings.ReplaceAll(text, mark, " ")
	}
	return text
}

// lower prepares text for the patterns, which have one case and one apostrophe.
func lower(text string) string {
	return strings.ReplaceAll(strings.Map(lowerRune, text), "’", "'")
}

// phrases is runs of words as [words] returns them, with a bar between runs.
type phrases string

// in reports whether list holds one of the runs.
func (p phrases) in(list []string) bool {
	spaced, joined := wordList(" "+strings.Join(list, " ")+" "), strings.Join(list, "")
	for phrase := range strings.SplitSeq(string(p), "|") {
		first, _ := utf8.DecodeRuneInString(phrase)
		if spaced.has(phrase) || dense(first) && strings.Contains(joined, phrase) {
			return true
		}
	}
	return false
}

// weight is about the length that text would have in English.
func weight(text string) (n int) {
	for _, r := range text {
		switch {
		case !dense(r), r < 0x1100: // Thai and its neighbours spell words out
			n++
		case unicode.Is(unicode.Han, r):
			n += 3
		default:
			n += 2
		}
	}
	return n
}

func nonASCII(text string) bool { return utf8.RuneCountInString(text) < len(text) }

// unquoted puts a plain word in place of inline code and quotations, which are
// not the speaker's own words, unless they are all that text holds.
func unquoted(text string) string {
	for _, quote := range [...]string{"`", `"`} {
		parts := strings.Split(text, quote)
		whole := len(parts) == 3 && len(words(parts[0]+parts[2])) == 0
		for i := 1; i < len(parts)-1 && !whole; i += 2 {
			parts[i] = "x"
		}
		text = strings.Join(parts, "")
	}
	return text
}
