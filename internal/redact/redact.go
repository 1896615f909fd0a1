// Package redact makes an agent's words safe to store and to show.
//
// The stages run in a fixed order: terminal escapes and invisible characters,
// fenced code, secrets, addresses, absolute paths, and only then the cut to length. Each
// stage would hide something from the next if they were swapped.
//
// A fresh process runs this on every tool call, so the scanners are written by
// hand: there is no pattern to compile, and each is linear in its input.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// FieldLimit is the most runes that one field of a check-in may hold.
const FieldLimit = 280

const (
	nameLimit     = 80
	maxCleanNames = 128

	secretMark = "[redacted]"
	codeMark   = "[code]"
	pathMark   = "[path]"
	ellipsis   = "…"

	// maxPasses bounds the search for a fixed point. Ordinary text needs two.
	maxPasses = 8
)

// Scrubber removes secrets and private paths from text. It is
// safe for concurrent use. The zero value and a nil pointer know no
// environment and no project, and apply every other rule.
type Scrubber struct {
	project string
	env     func() environment
	// The same few names come with every event, so those found clean are remembered.
	cleanNames sync.Map
	cleanCount atomic.Int64
}

// New returns a Scrubber that also removes the values in environ, given as by
// [os.Environ], and makes paths inside project relative. Either may be empty.
// It reads environ on first use, so the caller must not change it.
func New(environ []string, project string) *Scrubber {
	return &Scrubber{
		project: project,
		env:     sync.OnceValue(func() environment { return readEnvironment(environ) }),
	}
}

// Project returns the folder whose paths are made relative, or "".
func (s *Scrubber) Project() string {
	if s == nil {
		return ""
	}
	return s.project
}

// Line scrubs text into one trimmed line of at most limit runes, the closing
// ellipsis included. A limit of zero or less means no cut. Scrubbing the
// result again, with or without the environment, changes nothing.
func (s *Scrubber) Line(text string, limit int) string {
	return s.scrub(text, limit, s.environment().values)
}

// Name scrubs an identifier, such as the name of a tool, an agent or a model,
// to at most 80 runes. Unlike [Scrubber.Line] it keeps a value that is merely
// in the environment, because harnesses are told such names that way.
func (s *Scrubber) Name(text string) string {
	if s == nil {
		return s.scrub(text, nameLimit, nil)
	}
	if _, clean := s.cleanNames.Load(text); clean {
		return text
	}
	scrubbed := s.scrub(text, nameLimit, s.environment().secrets)
	if scrubbed == text && s.cleanCount.Add(1) <= maxCleanNames {
		s.cleanNames.Store(strings.Clone(text), nil)
	}
	return scrubbed
}

// Blocks returns, in order and without overlap, the parts of text that must
// reach [Scrubber.Line] whole to be recognised: fenced code, private keys and
// environment values of several lines. A caller that divides text before
// scrubbing it must not divide these. The text must already be [Plain].
func (s *Scrubber) Blocks(text string) []Span {
	spans := append(fences(text), privateKeys(text)...)
	return merge(append(spans, occurrences(text, s.environment().multiline)...))
}

func (s *Scrubber) environment() environment {
	if s == nil || s.env == nil {
		return environment{}
	}
	return s.env()
}

// scrub repeats the pipeline until it changes nothing, because a replacement
// or the cut can bring together something that a rule matches.
func (s *Scrubber) scrub(text string, limit int, values []string) string {
	if text == "" {
		return ""
	}
	places := places{home: s.environment().home}
	if s != nil {
		places.project = cleanRoot(s.project)
	}
	for range maxPasses {
		next := Plain(text)
		next = replace(next, fences(next), codeMark)
		next = oneLine(replace(next, privateKeys(next), secretMark))
		next = replace(next, secrets(next, values), secretMark)
		next = replace(next, addresses(next), secretMark)
		next = places.rewrite(next)
		next = replace(next, places.dashedPaths(next), pathMark)
		if next == text {
			next = cut(next, limit)
			if next == text {
				return text
			}
		}
		text = next
	}
	return cut(secretMark, limit)
}

// secrets runs every detector over the same text, so that one's replacement
// cannot break up what another would have matched.
func secrets(line string, values []string) []Span {
	return merge(slices.Concat(
		tokens(line),
		randomWords(line),
		urlCredentials(line),
		namedValues(line),
		literals(line),
		occurrences(line, values),
	))
}

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// merge sorts spans and joins those that touch.
func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// replace puts mark in place of each span. They must be in order and apart.
func replace(text string, spans []Span, mark string) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(mark)
		done = span.End
	}
	out.WriteString(text[done:])
	return out.String()
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// cut shortens line to limit runes. It never leaves half a mark, which a
// second scrub would take for a value.
func cut(line string, limit int) string {
	if limit <= 0 || utf8.RuneCountInString(line) <= limit {
		return line
	}
	end := 0
	for range limit - 1 {
		_, size := utf8.DecodeRuneInString(line[end:])
		end += size
	}
	if open := strings.LastIndexByte(line[:end], '['); open >= 0 && open+markLength(line[open:]) > end {
		end = open
	}
	return strings.TrimRight(line[:end], " ") + ellipsis
}

// markLength is the length of the mark that text begins with, or zero.
func markLength(text string) int {
	for _, mark := range [...]string{secretMark, codeMark, pathMark} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 0
}
