package config

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/meanwhile/meanwhile/internal/redact"
)

// FuzzFile holds the forgiving reader against a strict one.
func FuzzFile(f *testing.F) {
	f.Add("language = 'de'\n[checkins]\nenabled = false # mine\nafter = \"1m 30s\"\n[fleet]\nurl = \"\"\"\nnats://a\"\"\"\n")
	f.Add("steps = { enabled = 'on', feature = \"\\u0078\" }\r\nhistory.keep = '3d'\r\n[[notify]]\nwebhook = ['x']")
	f.Add("\ufeff[checkins\nafter = 3m\nscope: all\n[a b]\nenabled = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := parseFile("f", []byte(text))
		if err != nil && redact.Plain(err.Error()) != err.Error() {
			t.Fatalf("the error is not plain: %q", err)
		}
		var tree map[string]any
		valid := toml.Unmarshal([]byte(text), &tree) == nil
		if valid && err != nil && strings.Contains(err.Error(), "not valid TOML:") {
			t.Fatalf("valid TOML was refused: %v", err)
		}
		for _, def := range Definitions() {
			e, found := entries[def.Key]
			if value, err := def.parse(strings.TrimSpace(e.value)); err == nil {
				if again, err := def.parse(value); err != nil || again != value {
					t.Fatalf("%s: %q became %q and then %q, %v", def.Key, e.value, value, again, err)
				}
			}
			var want any = tree
			for part := range strings.SplitSeq(def.Key, ".") {
				table, _ := want.(map[string]any)
				want = table[part]
			}
			if text, isText := want.(string); valid && err == nil && isText && (!found || e.value != text) {
				t.Fatalf("%s is %q, but was read as %q", def.Key, text, e.value)
			}
		}
	})
}
