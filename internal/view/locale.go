package view

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Each catalogue has one "key = text" a line, with {placeholders} in the text.
// A counted message has a key for each plural form of its language. The
// translations are model-written and no native speaker has checked them.
//
//go:embed locales/*.txt
var catalogueFiles embed.FS

// catalogues maps a language to its parsed catalogue, from first use on.
var catalogues sync.Map

type catalogue map[string]string

// Languages returns the BCP 47 tags of the languages that have a catalogue.
func Languages() []string {
	return []string{"en", "es", "de", "fr", "pt-BR", "tr", "ko", "ja", "zh-CN", "zh-TW"}
}

// matchLanguage picks one of Languages for a POSIX locale or a BCP 47 tag.
// x/text/language would do this too, but builds tables in every process.
func matchLanguage(locale string) string {
	if i := strings.IndexAny(locale, ".@"); i >= 0 {
		locale = locale[:i]
	}
	locale = strings.TrimSpace(locale)
	base := locale
	if i := strings.IndexAny(locale, "_-"); i >= 0 {
		base = locale[:i]
	}
	has := func(tag string) bool {
		return slices.Contains(strings.Split(strings.ReplaceAll(strings.ToLower(locale), "_", "-"), "-"), tag)
	}
	base = strings.ToLower(base)
	switch {
	case base == "pt":
		return "pt-BR"
	case base == "zh" && !has("hans") && (has("hant") || has("tw") || has("hk") || has("mo")):
		return "zh-TW"
	case base == "zh":
		return "zh-CN"
	case slices.Contains(Languages(), base):
		return base
	default:
		return "en"
	}
}

// pluralForm is the suffix of the key that suits a count of n.
func pluralForm(language string, n int) string {
	switch language {
	case "en", "es", "de":
		if n == 1 {
			return "one"
		}
	case "fr", "pt-BR":
		if n == 0 || n == 1 {
			return "one"
		}
	}
	return "other" // in the remaining languages a noun after a number does not change
}

func loadCatalogue(language string) catalogue {
	if c, ok := catalogues.Load(language); ok {
		return c.(catalogue)
	}
	// A test holds that each of Languages has a file.
	data, _ := catalogueFiles.ReadFile("locales/" + language + ".txt")
	c := catalogue{}
	for line := range strings.Lines(string(data)) {
		if key, text, ok := strings.Cut(line, " = "); ok {
			c[key] = strings.TrimSpace(text)
		}
	}
	catalogues.Store(language, c)
	return c
}

// say is the message for key, with args as pairs of a placeholder's name and
// its value. Values are not searched for placeholders.
func (v View) say(key string, args ...string) string {
	rest := loadCatalogue(matchLanguage(v.Language))[key]
	if len(args) == 0 {
		return rest
	}
	var b strings.Builder
	b.Grow(2 * len(rest))
	for {
		before, after, ok := strings.Cut(rest, "{")
		b.WriteString(before)
		if !ok {
			return b.String()
		}
		var name string
		name, rest, _ = strings.Cut(after, "}")
		for i := 0; i+1 < len(args); i += 2 {
			if args[i] == name {
				b.WriteString(args[i+1])
			}
		}
	}
}

// count is say for a message that is about n things, with n as {n}.
func (v View) count(key string, n int) string {
	return v.say(key+"."+pluralForm(matchLanguage(v.Language), n), "n", strconv.Itoa(n))
}

// labelled is like "Found: a pin".
func (v View) labelled(label, text string) string {
	return v.say("labelled", "label", label, "text", text)
}

// bracketed is like "Running (Bash)".
func (v View) bracketed(text, note string) string {
	return v.say("bracketed", "text", text, "note", note)
}
