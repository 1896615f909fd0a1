package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Setup is how one harness is attached for good, and checked. It only
// describes: package install does the writing.
type Setup struct {
	// Name is the Adapter's, and Title what people call the harness.
	Name, Title string
	// Oldest is the oldest version that is known to work.
	Oldest string
	// Limits says what cannot be shown, beyond what Adapter.Phases says.
	Limits []string
	// ProjectConsent says what the harness will ask before it loads a
	// project's install. That answer is the user's to give.
	ProjectConsent string
	// ReviewsHooks says that the harness has the user review a hook anew whenever
	// its line changes. An install then writes a FixedHookLine, unless the program
	// is InVersionFolder.
	ReviewsHooks bool

	// Places returns where an install for env.Executable goes: for the user,
	// or for the project in env.Dir.
	Places func(env Env, project bool) []Place
	// Check looks at the harness's own files for what would keep meanwhile silent.
	Check func(env Env) []Finding
}

// Place is one folder that a harness reads, and what an install puts there.
// Paths other than Root and Needs are relative to Root, with forward slashes.
type Place struct {
	Root string
	// Needs, if set, is a folder without which there is nothing to attach to.
	Needs string
	// Receipt is where the install notes what it found. It lies among the
	// installed files, so that it outlives meanwhile's own state.
	Receipt  string
	Files    []File
	Settings []Setting
}

// NamesProgram reports whether a command has meanwhile among its quoted words:
// by its usual name, as the program that is running, or as the one last
// installed here. A line of our shape that runs another program is not ours.
func (p Place) NamesProgram(env Env, command string) bool {
	receipt, _ := ReadSettings(filepath.Join(p.Root, p.Receipt))
	installed := cmp.Or(gjson.Get(receipt, "executable").Str, env.Executable)
	words := []string{"/meanwhile' ", `\meanwhile.exe' `, ShellWords(env.Executable), ShellWords(installed)}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(command, word) })
}

// File is a whole file of meanwhile's.
type File struct {
	Path    string
	Content []byte
	// Mark is text that every version of the file holds, at its very start if
	// Content has it there, and that nobody else would write. A file without it
	// is somebody else's, and is never overwritten or removed.
	Mark string
	// Later says that an earlier release installed no such file, and works without it.
	Later bool
}

// Uncommitted returns the file that keeps a folder of meanwhile's, whose files
// name this machine's paths, out of a project's repository.
func Uncommitted(dir string) File {
	const mark = "# Written by meanwhile"
	return File{Path: dir + "/.gitignore", Mark: mark, Content: []byte(mark + ": these files name paths on this machine.\n*\n")}
}

// Setting is one top-level key in a JSON file of the user's. Its functions
// take and return strict JSON, or nil for a key that is absent.
type Setting struct {
	Path, Key string
	// Attach adds meanwhile to a value, or brings it up to date where it stands.
	Attach func(value json.RawMessage) (json.RawMessage, error)
	// Detach takes meanwhile out of a value, from nothing but the value, which
	// the user may have edited. It reports false if meanwhile is not in it.
	Detach func(value json.RawMessage) (users json.RawMessage, attached bool)
}

// The variables through which an installed status line names its Chain.
const (
	ChainVariable        = "MEANWHILE_CHAIN"
	ChainRefreshVariable = "MEANWHILE_CHAIN_REFRESH"
)
