package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

const (
	maxFileSize = 1 << 20
	// maxMistakes bounds how many broken lines are passed over, and how many
	// wrong keys are named.
	maxMistakes = 10
	// maxKey is far longer than any known key.
	maxKey = 100
	// maxBrackets bounds the parser's recursion.
	maxBrackets = 1000
	// brokenTable holds the keys under a heading that cannot be read.
	brokenTable = "?"
)

// entry is a value as a file gives it, and its file and line.
type entry struct{ value, source string }

// readFile returns the known keys of a TOML file, which need not exist.
func readFile(path string) (map[string]entry, error) {
	text, readErr := textfile.Read(path, maxFileSize)
	if path == "" || errors.Is(readErr, fs.ErrNotExist) {
		return nil, nil
	}
	entries, err := parseFile(path, []byte(text))
	return entries, cmp.Or(readErr, err)
}

// parseFile lets a broken line cost only itself, so that a typo elsewhere in the
// file cannot switch back on what the user turned off.
func parseFile(path string, data []byte) (map[string]entry, error) {
	data = bytes.ToValidUTF8(data, []byte("\ufffd")) // the parser refuses other bytes, even in a comment
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("%s: more than %d tables and lists", path, maxBrackets)
	}
	var syntax []error
	for {
		f := file{path: path, entries: map[string]entry{}}
		offset, message := f.parse(data)
		if offset < 0 {
			return f.entries, errors.Join(append(syntax, f.errs...)...)
		}
		syntax = append(syntax, fmt.Errorf("%s: not valid TOML: %s", f.source(offset), redact.Plain(message)))
		start := bytes.LastIndexByte(data[:offset], '\n') + 1
		line, _, _ := bytes.Cut(data[start:], []byte("\n"))
		if len(syntax) == maxMistakes || len(bytes.TrimSpace(line)) == 0 {
			return f.entries, errors.Join(append(syntax, f.errs...)...)
		}
		data = slices.Concat(data[:start], mend(line), data[start+len(line):])
	}
}

// mend returns what to read in place of a broken line: nothing, unless it is
// the heading of a table, or the keys below it would join the table above.
func mend(line []byte) []byte {
	text, _, _ := strings.Cut(string(line), "#")
	name, heading := strings.Trim(text, "[] \t\r"), ""
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		heading = "['" + brokenTable + "']"
	}
	if slices.ContainsFunc(keys(), func(key string) bool { return strings.HasPrefix(key, name+".") }) {
		heading = "[" + name + "]"
	}
	if heading == string(line) {
		return nil
	}
	return []byte(heading)
}

func keys() (all []string) {
	for _, def := range Definitions() {
		all = append(all, def.Key)
	}
	return all
}

type file struct {
	path    string
	parser  unstable.Parser
	known   []string
	entries map[string]entry
	errs    []error
}

// parse returns the offset of the first syntax error, or -1.
func (f *file) parse(data []byte) (offset int, message string) {
	f.parser.Reset(data)
	f.known = keys()
	table := ""
	for f.parser.NextExpression() {
		switch n := f.parser.Expression(); n.Kind {
		case unstable.Table, unstable.ArrayTable:
			table, _ = keyOf("", n)
		case unstable.KeyValue:
			f.add(table, n)
		}
	}
	var broken *unstable.ParserError
	if !errors.As(f.parser.Error(), &broken) {
		return -1, ""
	}
	// The highlight is a part of data, and empty at its end.
	return min(len(data), cap(data)-cap(broken.Highlight)), broken.Message
}

// source names the line of an offset. It counts from the top of the file, so it
// is only for what is kept.
func (f *file) source(offset int) string {
	return fmt.Sprintf("%s:%d", f.path, 1+bytes.Count(f.parser.Data()[:offset], []byte("\n")))
}

func keyOf(table string, n *unstable.Node) (key string, offset int) {
	key = table
	for parts := n.Key(); parts.Next(); {
		key = strings.TrimPrefix(key+"."+string(parts.Node().Data), ".")
		key, offset = key[:min(len(key), maxKey)], int(parts.Node().Raw.Offset)
	}
	return key, offset
}

func (f *file) add(table string, n *unstable.Node) {
	key, offset := keyOf(table, n)
	value := n.Value()
	if value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			f.add(key, children.Node())
		}
		return
	}
	earlier, repeated := f.entries[key]
	known := slices.Contains(f.known, key)
	switch {
	case known && !repeated && value.Kind != unstable.Array:
		f.entries[key] = entry{string(value.Data), f.source(offset)}
	case len(f.errs) == maxMistakes, table == brokenTable:
	case !known:
		f.errs = append(f.errs, fmt.Errorf("%s: unknown key %q; the keys are %s", f.source(offset), key, strings.Join(f.known, ", ")))
	case repeated:
		f.errs = append(f.errs, fmt.Errorf("%s: %s is already set at %s", f.source(offset), key, earlier.source))
	default:
		f.errs = append(f.errs, fmt.Errorf("%s: %s takes one value, not a list", f.source(offset), key))
	}
}
