package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/meanwhile/meanwhile"
)

// MaxCandidates is how many agents an error about an ambiguous word lists.
const MaxCandidates = 8

// exactMark is in no id.
const exactMark = "\n"

// Exactly returns what matches the agent with this id and no other, for a view that has an agent in hand.
func Exactly(id string) string { return exactMark + id }

// Exact returns the id that ref is or stands for, and whether Exactly made it.
func Exact(ref string) (id string, only bool) { return strings.CutPrefix(ref, exactMark) }

// Match returns the agents that ref, as a person typed it, may mean: the one
// with that id; else those of that name; else those whose id it begins, or whose task has its words.
func Match(ref string, agents []meanwhile.Agent) []meanwhile.Agent {
	keep := func(fits func(meanwhile.Agent) bool) []meanwhile.Agent {
		return slices.DeleteFunc(slices.Clone(agents), func(a meanwhile.Agent) bool { return !fits(a) })
	}
	id, only := Exact(ref)
	if found := keep(func(a meanwhile.Agent) bool { return a.ID == id }); only || ref == "" || len(found) > 0 {
		return found
	}
	named := keep(func(a meanwhile.Agent) bool { return a.Name == ref || strings.HasPrefix(a.ID, ref) })
	// A word such as "add" may begin an id by chance.
	if len(named) > 0 && (strings.ContainsAny(ref, "0123456789") || slices.ContainsFunc(named, func(a meanwhile.Agent) bool { return a.Name == ref })) {
		return named
	}
	wanted := words(ref)
	return keep(func(a meanwhile.Agent) bool {
		return strings.HasPrefix(a.ID, ref) || len(wanted) > 0 && hasWords(cmp.Or(a.Label, a.Branch), wanted)
	})
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// hasWords takes any part of text in a script that is written without spaces.
func hasWords(text string, wanted []string) bool {
	has := words(text)
	return !slices.ContainsFunc(wanted, func(word string) bool {
		unspaced := strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) })
		return !slices.ContainsFunc(has, func(own string) bool { return own == word || unspaced && strings.Contains(own, word) })
	})
}

// Ambiguous is the error that lists what ref may mean.
func Ambiguous(ref string, agents []meanwhile.Agent) error {
	var list strings.Builder
	for _, a := range agents[:min(len(agents), MaxCandidates)] {
		fmt.Fprintf(&list, "\n%s (%s) %s", a.ID, a.State, cmp.Or(a.Label, a.Branch, a.Name))
	}
	return fmt.Errorf("%q matches several agents, such as:%s", ref, &list)
}
