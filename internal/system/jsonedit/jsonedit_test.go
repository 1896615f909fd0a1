package jsonedit

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const added = `{"a":"x","b":1}`

var layouts = map[string]struct{ before, after string }{
	"empty":          {`{}`, `{"k": {"a":"x","b":1}}`},
	"one line":       {`{ "m": 1 }`, `{ "m": 1, "k": {"a":"x","b":1} }`},
	"empty lines":    {"{\n}\n", "{\n  \"k\": {\n    \"a\": \"x\",\n    \"b\": 1\n  }\n}\n"},
	"tabs and CRLF":  {"\uFEFF{\r\n\t\"m\": 1\r\n}", "\uFEFF{\r\n\t\"m\": 1,\r\n\t\"k\": {\r\n\t\t\"a\": \"x\",\r\n\t\t\"b\": 1\r\n\t}\r\n}"},
	"comment":        {"{\n \"m\": 1 // why \n} // end", "{\n \"m\": 1, // why \n \"k\": {\n  \"a\": \"x\",\n  \"b\": 1\n }\n} // end"},
	"trailing comma": {`{"m": [1,], /* c */}`, `{"m": [1,], /* c */ "k": {"a":"x","b":1},}`},
	"other members":  {`{"k": {/* c */ "a": "\u0079", "b": 1.0}}`, `{"k": {/* c */ "a": "x", "b": 1.0}}`},
	"repeated key":   {`{"k": 1, "\u006b": null}`, `{"k": 1, "\u006b": {"a":"x","b":1}}`},
}

func set(t *testing.T, text, value string) string {
	t.Helper()
	text, err := Set(text, "k", value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSetKeepsTheLayoutAndCanBeUndone(t *testing.T) {
	for name, c := range layouts {
		t.Run(name, func(t *testing.T) {
			if got := set(t, c.before, added); got != c.after {
				t.Errorf("got %q, want %q", got, c.after)
			}
			original, _ := Get(c.before, "k")
			if got := set(t, c.after, original); got != c.before {
				t.Errorf("undone: got %q, want %q", got, c.before)
			}
		})
	}
}

func TestRemovalKeepsWhatIsAround(t *testing.T) {
	for before, want := range map[string]string{
		"{\n  \"k\": 1,\n  \"z\": 2\n}":          "{\n  \"z\": 2\n}",
		"{\"m\": 1, // mine\n  \"k\": 1 }":       "{\"m\": 1 // mine\n   }",
		"{\"m\": 1,\n // above\n \"k\": 1\n}":    "{\"m\": 1\n // above\n}",
		"{\"m\": 1 /* , */ , \"k\": 1 /* , */ }": "{\"m\": 1 /* , */  /* , */ }",
		`{"k": 1, "k": 2}`:                       `{}`,
	} {
		if got := set(t, before, ""); got != want {
			t.Errorf("from %q: got %q, want %q", before, got, want)
		}
	}
}

func TestListsAreEditedInPlace(t *testing.T) {
	for _, c := range []struct{ before, value, after string }{
		{"[\n\t\t1, // one\n\t\t2 // two\n\t]", "[1,2,[3]]", "[\n\t\t1, // one\n\t\t2, // two\n\t\t[\n\t\t\t3\n\t\t]\n\t]"},
		{"[\n\t\t// none\n\t]", "[1]", "[\n\t\t// none\n\t\t1\n\t]"},
		{"[ 1.0, ]", "[1,2]", "[ 1.0, 2, ]"},
		{"[1, /* f\xfcr */ 2]", "[1,2,3]", "[1, /* f\xfcr */ 2, 3]"},
		{`[ {"a": [1 /* c */]} ]`, `[{"a":[1,2]}]`, `[ {"a": [1, /* c */ 2]} ]`},
	} {
		before, after := "{\n\t\"k\": "+c.before+"\n}", "{\n\t\"k\": "+c.after+"\n}"
		if got := set(t, before, c.value); got != after {
			t.Errorf("got %q, want %q", got, after)
		}
		if got := set(t, after, string(Standard(c.before))); got != before {
			t.Errorf("undone: got %q, want %q", got, before)
		}
	}
}

func TestRemovalFromAListKeepsTheRightItemsAndEveryComment(t *testing.T) {
	for _, c := range []struct{ before, value, after string }{
		{`[1, 2.0, 1, 3.0]`, `[2,3]`, `[2.0, 3.0]`},
		{`[{"a": [1]}, {"a": [1, 2.0]}]`, `[{"a":[2]}]`, `[{"a": [2.0]}]`},
		{"[\n 1,\n [ // a\n  \"//\" /* b */ ]\n]", `[1]`, "[\n 1\n // a\n /* b */\n]"},
		{"[1, [2 // a\n]]", `[1]`, "[1 // a\n]"},
		{"[1 /* a */]", `null`, "/* a */\nnull"},
	} {
		if got, want := set(t, `{"k": `+c.before+`}`, c.value), `{"k": `+c.after+`}`; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorsSayWhereAndQuoteNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"é\": 1 \"b\": 2\n}":    "line 2, column 10: invalid character",
		"\uFEFF{\"key\": sk-secret}":   "line 1, column 9: not a valid string",
		"{\r\n\"a\": {":                "line 2, column 7: ",
		"\n [1]":                       "line 2, column 2: the settings are not a JSON object",
		"\xff\xfe{\x00}\x00":           "UTF-16",
		strings.Repeat("[", 4_000_000): "more than 50000",
	} {
		_, err := Set(text, "k", added)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestStrict(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF{\r\n}":        "",
		" \n":                 "",
		"{\n  // c\n}":        "line 2, column 3: a comment",
		"// only":             "line 1, column 1: a comment",
		"{\n  \"a\": [1,\n]}": "line 2, column 10: a trailing comma",
	} {
		got := ""
		if err := Strict(text); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// others returns what a JSON reader finds under every key but k.
func others(t *testing.T, text string) (values map[string]json.RawMessage) {
	t.Helper()
	if err := json.Unmarshal(Standard(text), &values); err != nil {
		t.Fatal(err)
	}
	delete(values, "k")
	return values
}

// FuzzSet holds the editor to its promise for what an install does: it adds a
// key, adds to the key's list, or changes and adds members of its object, and
// later undoes that.
func FuzzSet(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.before)
		f.Add(c.after)
	}
	f.Add("{\"k\": [\n\t1, // one\n\t[/* two */],\n]}")
	f.Fuzz(func(t *testing.T, text string) {
		strictErr := Strict(text)
		original, err := Get(text, "k")
		if err != nil {
			if _, setErr := Set(text, "k", added); setErr == nil {
				t.Errorf("edited what it cannot read: %v", err)
			}
			return
		}
		if removed := set(t, text, ""); !reflect.DeepEqual(others(t, removed), others(t, text)) {
			t.Errorf("a removal changed other keys: %q", removed)
		} else if len(commentSpans(removed)) != len(commentSpans(text)) {
			t.Errorf("a removal dropped a comment: %q", removed)
		}
		value := added
		if kept := string(Standard(original)); strings.HasPrefix(kept, `{"`) {
			if old, _ := Get(original, "a"); strings.ContainsAny(old, "{[") || Equal(old, `"x"`) {
				return
			}
			value = strings.TrimSuffix(kept, "}") + "," + added[1:]
		} else if strings.HasPrefix(kept, "[") {
			value = strings.Replace(strings.TrimSuffix(kept, "]")+","+added+"]", "[,{", "[{", 1)
		}
		edited := set(t, text, value)
		if !reflect.DeepEqual(others(t, edited), others(t, text)) {
			t.Errorf("other keys changed: %q", edited)
		}
		if strictErr == nil && Strict(edited) != nil {
			t.Errorf("no longer plain JSON: %q", edited)
		}
		if again := set(t, edited, value); again != edited {
			t.Errorf("a repeat changed %q to %q", edited, again)
		}
		if undone := set(t, edited, original); undone != text {
			t.Errorf("%q came back as %q, by way of %q", text, undone, edited)
		}
	})
}
