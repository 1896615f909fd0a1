package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// namedValues finds values that the words before them give away: assignments,
// headers, query parameters, flags and phrases.
func namedValues(line string) []Span {
	var spans []Span
	var cmd command
	done := 0
	for name := range runs(line, isDotted) {
		if name.Start < done || name.End-name.Start > window {
			continue
		}
		cmd.observe(line, name)
		v, ok := cmd.password(line, name)
		if !ok {
			v, ok = header(line, name)
		}
		if !ok {
			v, ok = valueOf(line, name)
		}
		if ok {
			span := v.whole(line)
			done = span.End
			if text := line[span.Start:span.End]; markLength(text) < len(text) {
				spans = append(spans, span)
			}
		}
	}
	return append(spans, translatedValues(line)...)
}

// value is the start of a quoted string or a word: enough of it to judge by.
type value struct {
	start int
	text  string
	quote string
	stop  string // what ends it, besides its quote or a space
	last  int    // where its last word starts, if it has several
}

func readValue(line string, i int, stop string) value {
	v := value{start: i, stop: stop}
	if isQuote(at(line, i)) {
		v.quote = line[i : i+1]
	} else if at(line, i) == '\\' && isQuote(at(line, i+1)) {
		v.quote = line[i : i+2]
	} else if strings.HasPrefix(line[i:], "“") {
		v.quote = "”"
	}
	v.start += len(v.quote)
	v.text = line[v.start:v.whole(ahead(line, v.start)).End]
	return v
}

// whole returns the value however long it is. A quote that is never closed
// runs to the end, and a word leaves its sentence's punctuation behind.
func (v value) whole(line string) Span {
	end := max(v.start, v.last)
	if v.quote != "" {
		for end < len(line) && !strings.HasPrefix(line[end:], v.quote) {
			if line[end] == '\\' {
				end++
			}
			end++
		}
		if end >= len(line) {
			end = max(v.start, len(strings.TrimSuffix(line, ellipsis)))
		}
		return Span{v.start, end}
	}
	end += markLength(line[end:])
	word := line[end : end+wordLength(line[end:], v.stop)]
	return Span{v.start, end + len(strings.TrimRight(word, ".,;:)]}>\"'`*\\"))}
}

// wordLength is how far text runs to a space, to the punctuation of a script
// without spaces, or to one of stop.
func wordLength(text, stop string) int {
	if n := strings.IndexFunc(text, func(r rune) bool {
		return r == ' ' || r >= utf8.RuneSelf && unicode.IsPunct(r) || stop != "" && strings.ContainsRune(stop, r)
	}); n >= 0 {
		return n
	}
	return len(text)
}

// valueOf reads what follows name and reports whether it is a secret.
func valueOf(line string, span Span) (value, bool) {
	name := line[span.Start:span.End]
	if strings.HasSuffix(name, ".") {
		return value{}, false
	}
	level := secrecyOf(name)
	if strings.EqualFold(name, "key") {
		// "API key", in two words.
		level = secrecyOf(wordBefore(line, span.Start) + " " + name)
	}
	closed := skip(ahead(line, span.End), span.End, func(c byte) bool { return isQuote(c) || c == '\\' || c == '*' || c == ']' })
	operator, next := readOperator(line, closed)
	before := at(line, span.Start-1)
	switch {
	case operator != "" && level != public && closesQuote(line, next):
		v := readValue(line, skip(line, next+1, isSpace), "")
		return v, level == certain && holdsCredential(v.text)
	case operator == "=" && (before == '?' || before == '&'):
		v := readValue(line, next, "&#")
		return v, !v.blank() && (level == certain || name == "sig" ||
			(level == doubtful || name == "code") && (len(v.text) >= 16 || credentialLike(v.text)))
	case level == public && (operator != "=" || namesPublicID(name)):
		return value{}, false
	case level == public:
		v := readValue(line, next, "")
		return v, constantCase(name) && !strings.ContainsAny(v.text, `/\ `) && opaque(v.text)
	case operator != "":
		v := readValue(line, next, "")
		if operator == ":" && v.typeName(name) {
			return initialValue(line, span, level, v.start)
		}
		return v, assigned(line, span, level, operator, v)
	case at(line, closed) == '>' && before == '<':
		v := readValue(line, closed+1, "<")
		return v, level == certain && !v.blank() && (isAlnum(v.text[0]) || strings.Contains(ahead(line, closed), "</"))
	case at(line, closed) != ' ':
		return value{}, false
	case name[0] == '-' && closed == span.End:
		v := readValue(line, next, "")
		return v, !v.blank() && v.text[0] != '-' && (level == certain && !v.prose() || credentialLike(v.text))
	}
	return phrase(line, next, name, level)
}

// readOperator reads "=" or ":" in any of their spellings, with the spaces
// around it. A comparison or a scope operator is neither.
func readOperator(line string, i int) (operator string, next int) {
	i = skip(line, i, isSpace)
	rest := line[i:]
	if strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "::") {
		return "", i
	}
	for _, form := range [...][2]string{{":=", "="}, {"=>", "="}, {"=", "="}, {":**", ":"}, {":", ":"}, {"：", ":"}} {
		if strings.HasPrefix(rest, form[0]) {
			return form[1], skip(line, i+len(form[0]), isSpace)
		}
	}
	return "", i
}

// initialValue judges what follows the type at i in `name: type = value`.
func initialValue(line string, span Span, level secrecy, i int) (value, bool) {
	n := strings.IndexAny(ahead(line, i)[i:], "=,.:)`")
	if n < 0 || line[i+n] != '=' {
		return value{}, false
	}
	operator, next := readOperator(line, i+n)
	v := readValue(line, next, "")
	return v, operator == "=" && assigned(line, span, level, operator, v)
}

// assigned judges the value in "name=value" or "name: value".
func assigned(line string, span Span, level secrecy, operator string, v value) bool {
	name := strings.ToLower(line[span.Start:span.End])
	switch {
	case v.blank(), v.prose(), v.expression():
		return false
	case level == doubtful && operator == "=" && (name == "pwd" || name == "pass"):
		return isLetter(v.text[0]) && at(v.text, 1) != ':' || credentialLike(v.text)
	case level == doubtful:
		return holdsCredential(v.text) && (operator == "=" || v.quote != "" || len(v.text) >= 12)
	case operator == "=":
		// Code hands a variable on under its own name: self.token = token, f(password=password).
		same := v.quote == "" && (v.text == name || strings.HasSuffix(name, "."+v.text))
		return !same || chosen(name) && v.text == name && !strings.ContainsRune(",)", rune(at(line, v.start+len(name))))
	case at(line, span.Start-1) == '/' && v.quote == "" && !credentialLike(v.text):
		return false // a package or a route, as in "internal/token: 3 tests fail"
	}
	return !v.message(line, span)
}

const linkingWords wordList = " is was to now set as of been has changed reset equals still ist lautet es est é "

// phrase judges "the password is hunter2" and "token abc123def456".
func phrase(line string, i int, name string, level secrecy) (value, bool) {
	v, linked := readValue(line, i, ""), false
	for n := 0; n < 4 && v.quote == "" && linkingWords.has(v.text); n++ {
		_, next := readOperator(line, v.start+len(v.text))
		v, linked = readValue(line, next, ""), true
	}
	if v.blank() {
		return v, false
	}
	if level == doubtful {
		return v, linked && len(v.text) >= 16 && opaque(v.text) && !strings.Contains(v.text, "/") && !hasPrefixFold(name, "session")
	}
	if linked && strings.Contains(strings.ToLower(name), "pass") &&
		(v.quote != "" && v.quote != "`" || len(v.text) >= 4 && all(v.text, isDigit)) {
		return v, true
	}
	return v, !strings.Contains(v.text, " ") && credentialLike(v.text)
}

// translatedValues finds a password that is introduced in another language.
func translatedValues(line string) []Span {
	var spans []Span
	for word := range strings.SplitSeq("contraseña|senha|mot de passe|şifre|parola|密码|密碼|密钥|令牌|パスワード|비밀번호", "|") {
		done := 0
		for i := range indexes(line, word) {
			if i < done {
				continue
			}
			_, i = readOperator(line, i+len(word))
			for link := range strings.SplitSeq("es |est |é |是|为|は|는", "|") {
				if strings.HasPrefix(line[i:], link) {
					_, i = readOperator(line, i+len(link))
				}
			}
			v := readValue(line, i, "")
			ascii := skip(v.text, 0, func(c byte) bool { return c < utf8.RuneSelf })
			if credentialLike(v.text[:ascii]) {
				// No space ends the value in these scripts.
				span := Span{v.start, v.start + ascii}
				if r, _ := utf8.DecodeRuneInString(v.text[ascii:]); v.quote != "" || ascii == len(v.text) || unicode.Is(unicode.Latin, r) {
					span = v.whole(line)
				}
				spans, done = append(spans, span), span.End
			}
		}
	}
	return spans
}
