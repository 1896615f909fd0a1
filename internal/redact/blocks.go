package redact

import "strings"

// fences finds fenced code. Backticks open a fence anywhere, since text may
// have been joined into one line already; tildes only at the start of a line.
// A fence that is never closed runs to the end.
func fences(text string) []Span {
	var spans []Span
	for i := 0; ; {
		n := strings.IndexAny(text[i:], "`~")
		if n < 0 {
			return spans
		}
		start := i + n
		same := func(c byte) bool { return c == text[start] }
		i = skip(text, start, same)
		if i-start < 3 || text[start] == '~' && !beginsLine(text, start) {
			continue
		}
		if n := strings.Index(text[i:], text[start:i]); n >= 0 {
			i = skip(text, i+n, same)
		} else if onlyMentioned(text, start, i) {
			continue
		} else {
			i = len(text)
		}
		spans = append(spans, Span{start, i})
	}
}

// onlyMentioned reports whether an unclosed fence is a word in a sentence.
func onlyMentioned(text string, start, end int) bool {
	return !beginsLine(text, start) && at(text, end) != '\n' && !isAlnum(at(text, end)) &&
		!strings.Contains(text[end:], "```")
}

func beginsLine(text string, i int) bool {
	i = skipBack(text, i, func(c byte) bool { return c == ' ' || c == '>' })
	return i == 0 || text[i-1] == '\n'
}

// privateKeys finds PEM, OpenSSH and PGP blocks that hold a private key.
func privateKeys(text string) []Span {
	const begin, end = "BEGIN ", "END "
	var spans []Span
	var footers []Span
	done := 0
	for i := range indexes(text, end) {
		if footer, ok := armour(text, i); ok {
			footers = append(footers, footer)
		}
	}
	for i := range indexes(text, begin) {
		if i < done {
			continue
		}
		key, ok := armour(text, i)
		if !ok {
			continue
		}
		for len(footers) > 0 && footers[0].End <= key.End {
			footers = footers[1:]
		}
		if len(footers) > 0 {
			key.End = footers[0].End
		} else {
			key.End = keyBodyEnd(text, key.End)
		}
		spans, done = append(spans, key), key.End
	}
	return merge(spans)
}

// armour reads the dashed header or footer of a private key around i.
func armour(text string, i int) (Span, bool) {
	isDash := func(c byte) bool { return c == '-' }
	dashes := i
	if at(text, i-1) == ' ' {
		dashes--
	}
	start := skipBack(text, dashes, isDash)
	end := skip(ahead(text, i), i, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	if dashes-start < 3 || !strings.Contains(text[i:end], "PRIVATE KEY") {
		return Span{}, false
	}
	return Span{start, skip(text, end, isDash)}, true
}

// keyBodyEnd returns the end of a key that has no footer: the rest of the
// header's line, and each line after it that could be part of a key.
func keyBodyEnd(text string, i int) int {
	end, first := i, true
	for line := range strings.Lines(text[i:]) {
		body := strings.Trim(line, " >\"'`,+\\.…\n")
		name, _, _ := strings.Cut(body, ": ")
		switch {
		case first, all(body, isBase64), keyHeaders.has(name), skip(body, 0, isBase64) >= 20:
			end = i + len(strings.TrimSuffix(line, "\n"))
		case body != "":
			return end
		}
		i, first = i+len(line), false
	}
	return end
}

const keyHeaders wordList = " Proc-Type DEK-Info Version Comment "
