package checkin

import (
	"slices"
	"strings"
	"sync"
)

const (
	// runLength is how many words in a row count as copied.
	runLength = 4
	// quotation is how many words make a copy of part of a prompt an echo. A
	// shorter phrase is just the task's vocabulary.
	quotation = 12
	// leadIn is the room for "My task is to" before an echo.
	leadIn = 5
)

// source is a text that an agent might copy.
type source struct {
	words []string
	runs  map[[runLength]string]bool
}

func newSource(text string) source {
	s := source{words: words(text), runs: map[[runLength]string]bool{}}
	for i := 0; i+runLength <= len(s.words); i++ {
		s.runs[[runLength]string(s.words[i:])] = true
	}
	return s
}

// supplies reports whether at least percent of list was copied from s.
func (s source) supplies(list []string, percent int) bool {
	covered, end := 0, 0
	for i := 0; i+runLength <= len(list); i++ {
		if s.runs[[runLength]string(list[i:])] {
			covered += i + runLength - max(i, end)
			end = i + runLength
		}
	}
	return covered > 0 && covered*100 >= len(list)*percent
}

// recitedIn reports whether list repeats s from its first word. An answer often
// reuses the rest of a question, but not the words that ask it.
func (s source) recitedIn(list []string) bool {
	head := s.words[:min(len(s.words), quotation)]
	for i := 0; len(head) >= 3 && i <= leadIn && i+len(head) <= len(list); i++ {
		if slices.Equal(list[i:i+len(head)], head) {
			return slices.Equal(list[i:], s.words) || s.supplies(list[i:], 95)
		}
	}
	return false
}

var ourWords = sync.OnceValue(func() source {
	return newSource(strings.Join([]string{Reminder(""), opening + byTool + form, opening + byText, opening + closing, ResumeText, Aside(OpenCall{})}, "\n"))
})

// echoesUs reports whether text is mostly the reminder or the guard's text.
func echoesUs(text string) bool {
	if len(text) > 8*len(Reminder("")) {
		return false
	}
	list := words(text)
	return len(list) > runLength && ourWords().supplies(list, 80)
}

func (r Reader) echoes(text string) bool {
	return echoesUs(text) || r.Task != "" && newSource(r.Task).recitedIn(words(text))
}

const (
	// formWords describe a field, in the reminder's wording or a model's own.
	formWords wordList = " action activity brief briefly checkpoint description did discovered evidence far finding findings found learned " +
		"matters necessary needed or placeholder reason sentence short summary surprises text value what why "
	// instructions open a placeholder such as "<describe the failing test>".
	instructions wordList = " describe explain fill insert what why your "
)

// template reports whether a value describes its field instead of filling it.
// Brackets alone do not tell: a model may write its real answer inside them.
func template(value string) bool {
	value = strings.Trim(value, emphasis+`". `)
	list := words(value)
	if len(list) == 0 {
		return false
	}
	rest, _ := content(value)
	generic := !slices.ContainsFunc(rest, func(word string) bool { return !formWords.has(word) })
	switch value[:1] + value[len(value)-1:] {
	case "<>", "[]", "{}", "()":
		return withoutMarks(value) == value && (generic || instructions.has(list[0]))
	}
	return generic && (instructions.has(list[0]) || list[0] == "evidence")
}

// copied reports whether a value for f is a description of it, or taken from
// the task prompt. Why may restate a short task: it is the reason.
func copied(value string, f field, task source) bool {
	list := words(value)
	return template(value) || echoesUs(value) || f == current && task.recitedIn(list) || len(list) >= quotation && task.supplies(list, 90)
}
