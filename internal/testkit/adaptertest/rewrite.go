package adaptertest

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// rewriter turns the lines of a fuzzed script into those that are played.
//
// Changing bytes nearly always breaks JSON's syntax, so a second input edits
// whole values. Each three bytes of it name a line, a value in that line, and
// what to put there: something odd, or an earlier value of the same key.
type rewriter struct {
	private *regexp.Regexp
	edits   map[[2]int]int
	earlier map[string][]string

	line, value int
}

const (
	maxEdits      = 32
	valuesPerLine = 48
)

func rewrite(script string, edits []byte, private *regexp.Regexp) []string {
	lines := strings.Split(strings.TrimSuffix(script, "\n"), "\n")
	r := rewriter{private: private, edits: map[[2]int]int{}, earlier: map[string][]string{}}
	for e := edits; len(e) >= 3 && len(r.edits) < maxEdits; e = e[3:] {
		r.edits[[2]int{int(e[0]) % len(lines), int(e[1]) % valuesPerLine}] = int(e[2])
	}
	for i, line := range lines {
		if json.Valid([]byte(line)) {
			r.line, r.value = i, 0
			lines[i] = r.walk("", "", gjson.Parse(line))
		}
	}
	return lines
}

func (r *rewriter) edit(key string, v gjson.Result) gjson.Result {
	choice, edited := r.edits[[2]int{r.line, r.value}]
	r.value++
	odd := []string{`null`, `true`, `false`, `0`, `-1`, `9223372036854775807`, `1e999`, `""`, `".."`, `"\u001b[2J\n"`, `[]`, `[null]`, `{}`}
	switch earlier := r.earlier[key]; {
	case !edited:
		r.earlier[key] = append(earlier, v.Raw)
		return v
	case choice%2 == 1 && len(earlier) > 0:
		return gjson.Parse(earlier[choice/2%len(earlier)])
	}
	return gjson.Parse(odd[choice/2%len(odd)])
}

// walk keeps the spelling and the repeated keys of what it does not change.
func (r *rewriter) walk(path, key string, v gjson.Result) string {
	var parts []string
	v = r.edit(key, v)
	switch {
	case v.IsArray():
		for _, item := range v.Array() {
			parts = append(parts, r.walk(path, key+"[]", item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case v.IsObject():
		v.ForEach(func(name, member gjson.Result) bool {
			parts = append(parts, name.Raw+":"+r.walk(path+"."+name.Str, name.Str, member))
			return true
		})
		return "{" + strings.Join(parts, ",") + "}"
	case v.Type != gjson.String:
		return v.Raw
	case slices.Contains([]string{"transcript_path", "agent_transcript_path", "cwd", "directory"}, key):
		return JSON(confine(v.Str))
	case r.private.MatchString(path):
		return strings.TrimSuffix(v.Raw, `"`) + " " + Secret + `"`
	}
	return v.Raw
}

// confine moves a path to well below the working folder. It stays relative, so
// that a search of its parents ends there too.
func confine(path string) string {
	return filepath.Join("files", "root", filepath.Clean("/"+path))
}
