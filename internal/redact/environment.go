package redact

import (
	"slices"
	"strings"
)

const (
	// Shorter values would match ordinary words.
	shortestValue  = 8
	shortestSecret = 4
	// longestWord is the most letters that are taken for one everyday word.
	longestWord = 13

	// everydayNames are words in the names of variables that describe the
	// machine or the job. Agents have good reason to repeat their values.
	everydayNames wordList = " action actor agent arch branch browser cflags color colors colorterm desktop editor encoding " +
		"entrypoint event feature flags frontend goflags goproxy gosumdb gotoolchain image job lang language lc lifecycle locale model " +
		"npm options opts os ostype pager platform ref repo repository shell slug stage tag target term terminal " +
		"timezone toolchain tz version visual workflow xdg "
	everydayPrefixes = "claude- gpt- gemini- refs/ feature/ feat/ fix/ release/ http://localhost http://127.0.0.1"
)

// environment is what a Scrubber takes from the environment variables.
type environment struct {
	home      string
	values    []string // to remove from prose, each as one line
	secrets   []string // those of values to remove even from names
	multiline []string // values of several lines, as they are written
}

func readEnvironment(environ []string) environment {
	var env environment
	for _, entry := range environ {
		name, raw, _ := strings.Cut(entry, "=")
		if name == "HOME" || name == "USERPROFILE" {
			env.home = cleanRoot(raw)
		}
		if len(raw) < shortestSecret {
			continue
		}
		raw = strings.TrimSpace(Plain(raw))
		value := oneLine(raw)
		private, secret := judgeVariable(name, value)
		if !private {
			continue
		}
		forms := []string{value}
		if strings.Contains(raw, "\n") {
			env.multiline = append(env.multiline, raw)
			for line := range strings.Lines(raw) {
				line = oneLine(line)
				if len(line) >= shortestValue && (secret || opaque(line)) {
					forms = append(forms, line)
				}
			}
		}
		// An agent may quote the password without the URL around it.
		for _, span := range urlCredentials(value) {
			if _, password, _ := strings.Cut(value[span.Start:span.End], ":"); credentialLike(password) {
				forms = append(forms, password)
			}
		}
		env.values = append(env.values, forms...)
		if secret {
			env.secrets = append(env.secrets, forms...)
		}
	}
	return env
}

// judgeVariable reports whether a value is to be kept out of prose, and
// whether out of names as well.
func judgeVariable(name, value string) (private, secret bool) {
	if len(value) < shortestSecret || strings.Contains(secretMark+codeMark+pathMark, value) || isPathList(value) {
		return false, false
	}
	word := len(value) <= longestWord && all(value[1:], isLower) && isLetter(value[0])
	level := secrecyOf(name)
	switch {
	case level == certain:
		secret = !proseWords.has(strings.ToLower(value))
		return secret, secret
	case len(value) < shortestValue, word, len(value) <= longestWord && all(value, isDigit):
		return false, false
	case level == doubtful:
		return true, true
	}
	words := nameWords(name)
	if all(value, isHex) && slices.ContainsFunc(words, wordList(" commit revision sha ").has) {
		return false, false
	}
	if opaque(value) {
		// Models and sessions have opaque names, and are known by them.
		return true, !slices.ContainsFunc(words, wordList(" id model ").has)
	}
	for prefix := range strings.SplitSeq(everydayPrefixes, " ") {
		if strings.HasPrefix(value, prefix) {
			return false, false
		}
	}
	return !slices.ContainsFunc(words, everydayNames.has), false
}

// isPathList reports whether value is left to the rules for paths. One base64
// secret in 64 begins with a slash, and is not.
func isPathList(value string) bool {
	if value[0] == '/' {
		return !all(value, isBase64) || len(value) < 16 || !random(value)
	}
	return hasDrive(value) || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") ||
		strings.HasPrefix(value, "../") || strings.HasPrefix(value, `\\`)
}

// occurrences finds values in text. A short one counts only as a whole word.
func occurrences(text string, values []string) []Span {
	var spans []Span
	for _, value := range values {
		for start := range indexes(text, value) {
			end := start + len(value)
			if len(value) >= shortestValue || !isAlnum(at(text, start-1)) && !isAlnum(at(text, end)) {
				spans = append(spans, Span{start, end})
			}
		}
	}
	return spans
}
