package redact

import (
	"slices"
	"strings"
)

// Much that follows a secret's name is no secret. Each rule here goes by a form
// that a person would hardly choose for a password.

// settings are values that say how a secret is handled.
const settings wordList = " include inherit omit read required same-origin undefined write "

// blank reports whether the value is absent, or a placeholder for the secret.
func (v value) blank() bool {
	text := v.text
	if strings.Trim(text, "*•") == "" || len(text) >= 3 && strings.Trim(text, "xX") == "" || len(text) <= 2 && count(text, isAlnum) == 0 {
		return true
	}
	name := strings.TrimRight(text[1:], ">}%")
	wordy := all(name, func(c byte) bool { return isLetter(c) || c == '_' || c == '-' || c == ' ' })
	switch text[0] {
	case '$':
		return text[1] == '{' || text[1] == '(' || constantCase(name) && !isDigit(text[1]) || wordy && secrecyOf(name) != public
	case '<', '{':
		return wordy || strings.HasPrefix(text, "{{")
	case '%':
		return wordy && (len(name) == 1 || constantCase(name))
	}
	return settings.has(text) || wordy && (hasPrefixFold(text, "your-") || hasPrefixFold(text, "your_"))
}

func (v value) prose() bool {
	return v.quote == "" && proseWords.has(strings.ToLower(v.text))
}

// receivers begin the path to a setting, as in process.env.KEY.
const receivers wordList = " args body cfg config creds ctx data env form input options opts os params process req request self settings this user "

// expression reports whether the value is code that fetches the secret, such
// as getToken() or cfg.Password.
func (v value) expression() bool {
	end := skip(v.text, 0, func(c byte) bool { return isAlnum(c) || c == '_' || c == '.' || c == ':' })
	path, rest := v.text[:end], v.text[end:]
	if v.quote != "" && v.quote != "`" || !isLetter(at(path, 0)) || opaque(v.text) {
		return false
	}
	if rest == "" {
		first, _, _ := strings.Cut(path, ".")
		last := path[strings.LastIndexByte(path, '.')+1:]
		return last != path && count(path, isDigit) == 0 && (receivers.has(first) || secrecyOf(last) == certain && !all(last, isLower))
	}
	closer := strings.IndexAny(rest, ")]")
	named := len(nameWords(path)) > 1 && !isDigit(at(rest, 1)) || len(rest) == 1 || isQuote(rest[1]) || path == "tokens"
	return (rest[0] == '(' || rest[0] == '[') && named && (closer < 0 || !isAlnum(at(rest, closer+1)))
}

const (
	typeWords wordList = " any bool boolean buffer byte bytearray bytes char chararray data dict impl int mut number object option optional " +
		"secretstr secretstring securestring str string text u8 uint8array unknown uuid varchar vec "
	typeEndings wordList = " config credential credentials key provider token type "
)

// typeName reports whether the value for name is a type, as in `api_key: &str`.
func (v value) typeName(name string) bool {
	text := strings.TrimLeft(v.text, "&*[]")
	if strings.HasPrefix(v.text, "&'") {
		return all(text[1:], isLower) && (len(text) <= len("'de") || text == "'static")
	}
	word := text[:skip(text, 0, isAlnum)]
	rest := text[len(word):]
	if v.quote != "" && v.quote != "`" || word == "" || rest != "" && !strings.Contains("<[(?|,;) ", rest[:1]) {
		return false
	}
	parts := nameWords(word)
	generic := at(rest, 0) == '<' && len(rest) > 1 && !isDigit(rest[1])
	named := len(parts) <= 2 && typeEndings.has(parts[len(parts)-1]) && !constantCase(word) && !chosen(name)
	return typeWords.has(strings.ToLower(word)) || all(word, isLetter) && isUpper(word[0]) && (named || generic)
}

// chosen reports whether people make up the secret that name stands for, so
// that it can be any words.
func chosen(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "pass") || strings.Contains(name, "pw") || strings.HasSuffix(name, "secret")
}

const (
	// failures come before a secret's name in an error message.
	failures wordList = " bad decrypt empty expired fetch get hash invalid load loading missing parse read reading refresh verify wrong "
	// complaints are in the message that follows it.
	complaints wordList = " cannot denied error expired failed forbidden incorrect invalid mismatch missing must no not rejected required revoked unauthorized "
	// lexerWords come before a token that is a piece of source text.
	lexerWords wordList = " illegal next unexpected unknown unrecognized "
)

// wordBefore is the word that a space divides from i, in lower case.
func wordBefore(line string, i int) string {
	if at(line, i-1) != ' ' {
		return ""
	}
	from := max(0, i-window)
	return strings.ToLower(line[from+skipBack(line[from:], i-1-from, isLetter) : i-1])
}

// message reports whether the value after "name:" is or begins a sentence about
// the secret, as in "invalid token: signature mismatch".
func (v value) message(line string, span Span) bool {
	name, before := strings.ToLower(line[span.Start:span.End]), wordBefore(line, span.Start)
	if name == "key" {
		before = wordBefore(line, span.Start-len(before)-1)
	}
	words, end := strings.Fields(strings.ToLower(v.text)), v.start+len(v.text)
	switch {
	case holdsCredential(v.text):
		return false
	case name == "token" && lexerWords.has(before):
		return true
	case v.quote != "":
		complains := slices.ContainsFunc(words, complaints.has)
		return len(words) > 1 && (complains && failures.has(before) || !chosen(name) && (complains || slices.ContainsFunc(words, proseWords.has)))
	case at(line, end) != ' ' || !all(v.text, isAlnum):
		return false
	}
	// A sentence goes on with a word of its own. A value is followed by "was",
	// "for" or the next field.
	next := skip(ahead(line, end), end+1, isLower)
	goesOn := next > end+1 && !proseWords.has(line[end+1:next]) && at(line, next) != ':' && at(line, next) != '='
	status := len(v.text) == 3 && all(v.text, isDigit)
	return name == "token" || name == "credentials" || failures.has(before) && (goesOn || status)
}

// closesQuote reports whether a quotation ends at i, as in "the `Password:` prompt".
func closesQuote(line string, i int) bool {
	after := at(line, i+1)
	if !isQuote(at(line, i)) || after != 0 && after < 0x80 && !strings.ContainsRune(" .,;:)]?/", rune(after)) {
		return false
	}
	from := max(0, i-window)
	open := from + strings.LastIndexByte(line[from:i], line[i])
	before := at(line, open-1)
	return open >= from && line[open+1] != ' ' && (before == 0 || before >= 0x80 || strings.ContainsRune(" ([/*", rune(before)))
}
