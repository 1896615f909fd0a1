package view

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMatchLanguage(t *testing.T) {
	for want, locales := range map[string][]string{
		"en":    {"", "C", "C.UTF-8", "POSIX", "en_GB", "nl_NL", "../de", "kok_IN", "-"},
		"de":    {"de", "de_DE.UTF-8", "de_AT@euro", "DE-ch"},
		"es":    {"es-419"},
		"pt-BR": {"pt", "pt_PT", "pt-BR"},
		"zh-CN": {"zh", "zh_CN.GB18030", "zh_SG", "zh-Hans-HK"},
		"zh-TW": {"zh_TW", "zh-Hant", "zh_HK", "zh-MO", "zh-Hant-CN"},
	} {
		for _, locale := range locales {
			if got := matchLanguage(locale); got != want {
				t.Errorf("matchLanguage(%q) = %q, want %q", locale, got, want)
			}
		}
	}
}

// placeholders maps each key of c to its placeholders, sorted.
func placeholders(c catalogue) map[string][]string {
	pattern := regexp.MustCompile(`\{[^}]*\}?`)
	m := map[string][]string{}
	for key, text := range c {
		m[key] = slices.Sorted(slices.Values(pattern.FindAllString(text, -1)))
	}
	return m
}

func TestCataloguesAreComplete(t *testing.T) {
	if files, _ := catalogueFiles.ReadDir("locales"); len(files) != len(Languages()) {
		t.Errorf("%d catalogues for %d languages", len(files), len(Languages()))
	}
	for _, language := range Languages() {
		want := placeholders(loadCatalogue("en"))
		if pluralForm(language, 1) != "one" {
			maps.DeleteFunc(want, func(key string, _ []string) bool { return strings.HasSuffix(key, ".one") })
		}
		c := loadCatalogue(language)
		if diff := cmp.Diff(want, placeholders(c)); diff != "" {
			t.Errorf("%s (-en +%[1]s):\n%s", language, diff)
		}
		for key, text := range c {
			if text == "" || text != clean(text) {
				t.Errorf("%s: %s = %q", language, key, text)
			}
		}
		data, _ := catalogueFiles.ReadFile("locales/" + language + ".txt")
		if lines := regexp.MustCompile(`(?m)^[^#\r\n]`).FindAll(data, -1); len(lines) != len(c) {
			t.Errorf("%s has a malformed line or a repeated key", language)
		}
	}
}

func TestCodeAndCatalogueUseTheSameKeys(t *testing.T) {
	use := regexp.MustCompile(`v\.(say|count)\("([^"]+)"|"(verb\.[a-z]+)"`)
	used := map[string]bool{}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range use.FindAllStringSubmatch(string(source), -1) {
			if key := m[2] + m[3]; m[1] == "count" {
				used[key+".one"], used[key+".other"] = true, true
			} else {
				used[key] = true
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(used)), slices.Sorted(maps.Keys(loadCatalogue("en")))); diff != "" {
		t.Errorf("(-code +catalogue):\n%s", diff)
	}
}
