package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20
	// maxSyntaxErrors bounds how many broken lines are passed over.
	maxSyntaxErrors = 10
)

// entry is a value as a file gives it, and its file and line.
type entry struct{ value, source string }

// readFile returns the known keys of a TOML file, which need not exist. A
// broken line costs only itself, so that a typo elsewhere in the file cannot
// switch back on what the user turned off.
func readFile(path string) (map[string]entry, error) {
	info, err := os.Stat(path)
	switch {
	case path == "" || errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s: not a regular file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	var syntax []error
	for {
		f := file{path: path, entries: map[string]entry{}}
		line, message := f.parse(data)
		if line > 0 {
			syntax = append(syntax, fmt.Errorf("%s:%d: not valid TOML: %s", path, line, message))
		}
		if line == 0 || len(syntax) >= maxSyntaxErrors {
			return f.entries, errors.Join(append(syntax, f.errs...)...)
		}
		lines := bytes.Split(data, []byte("\n"))
		if len(bytes.TrimSpace(lines[line-1])) == 0 {
			return f.entries, errors.Join(append(syntax, f.errs...)...)
		}
		lines[line-1] = mend(lines[line-1])
		data = bytes.Join(lines, []byte("\n"))
	}
}

// mend returns what to read in place of a broken line: nothing, unless it is
// the heading of a table, on which the lines below it depend.
func mend(line []byte) []byte {
	for _, def := range Definitions() {
		table, _, _ := strings.Cut(def.Key, ".")
		if heading := "[" + table + "]"; string(bytes.Trim(line, "[] \t\r")) == table && string(line) != heading {
			return []byte(heading)
		}
	}
	return nil
}

type file struct {
	path    string
	parser  unstable.Parser
	entries map[string]entry
	errs    []error
}

// parse returns the line of the first syntax error, or zero.
func (f *file) parse(data []byte) (line int, message string) {
	f.parser.Reset(data)
	table := ""
	for f.parser.NextExpression() {
		switch n := f.parser.Expression(); n.Kind {
		case unstable.Table, unstable.ArrayTable:
			table, _ = f.key("", n)
		case unstable.KeyValue:
			f.add(table, n)
		}
	}
	var broken *unstable.ParserError
	if !errors.As(f.parser.Error(), &broken) {
		return 0, ""
	}
	// The highlight is a part of data, and empty at its end.
	offset := min(len(data), cap(data)-cap(broken.Highlight))
	return 1 + bytes.Count(data[:offset], []byte("\n")), broken.Message
}

func (f *file) key(prefix string, n *unstable.Node) (key, source string) {
	key = prefix
	for parts := n.Key(); parts.Next(); {
		key = strings.TrimPrefix(key+"."+string(parts.Node().Data), ".")
		source = fmt.Sprintf("%s:%d", f.path, f.parser.Shape(parts.Node().Raw).Start.Line)
	}
	return key, source
}

func (f *file) add(table string, n *unstable.Node) {
	key, source := f.key(table, n)
	value := n.Value()
	if value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			f.add(key, children.Node())
		}
		return
	}
	var keys []string
	for _, def := range Definitions() {
		keys = append(keys, def.Key)
	}
	switch earlier, repeated := f.entries[key]; {
	case !slices.Contains(keys, key):
		f.errs = append(f.errs, fmt.Errorf("%s: unknown key %q; the keys are %s", source, key, strings.Join(keys, ", ")))
	case repeated:
		f.errs = append(f.errs, fmt.Errorf("%s: %s is already set at %s", source, key, earlier.source))
	case value.Kind == unstable.Array:
		f.errs = append(f.errs, fmt.Errorf("%s: %s takes one value, not a list", source, key))
	default:
		f.entries[key] = entry{string(value.Data), source}
	}
}
