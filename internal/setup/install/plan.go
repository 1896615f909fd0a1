package install

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
)

// Plan is the changes that an install or an uninstall would make.
type Plan struct {
	files []*Change
	// emptied is the folders to remove if nothing is left in them, deepest first.
	emptied []string
}

// Change is what happens to one file.
type Change struct {
	Path string
	// target is Path with its symbolic links followed.
	target        string
	before, after content
	// users marks a file that is the user's, not meanwhile's.
	users bool
}

// open returns the change to a file, which so far is none.
func (p *Plan) open(path string) (*Change, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.files, func(c *Change) bool { return c.target == target }); i >= 0 {
		return p.files[i], nil
	}
	found, err := read(path)
	if err != nil {
		return nil, err
	}
	c := &Change{Path: path, target: target, before: found, after: found}
	p.files = append(p.files, c)
	return c, nil
}

// Changes returns the files that differ, in the order of writing.
func (p *Plan) Changes() []*Change {
	return slices.DeleteFunc(slices.Clone(p.files), func(c *Change) bool { return c.before == c.after })
}

// Verb is "create", "edit" or "remove".
func (c *Change) Verb() string {
	switch {
	case !c.before.exists:
		return "create"
	case !c.after.exists:
		return "remove"
	}
	return "edit"
}

// Diff returns the change as a unified diff. A file of the user's gets no
// lines of context, since its other settings may hold keys.
func (c *Change) Diff() string {
	from, to, context := c.Path, c.Path, udiff.DefaultContextLines
	if !c.before.exists {
		from = "/dev/null"
	}
	if !c.after.exists {
		to = "/dev/null"
	}
	if c.users {
		context = 0
	}
	diff, _ := udiff.ToUnified(from, to, c.before.text, udiff.Lines(c.before.text, c.after.text), context) // the edits are its own
	return diff
}

// Apply makes the changes: all of them or, as far as it can help it, none.
func (p *Plan) Apply() error {
	var done []*Change
	var made []string
	for _, c := range p.Changes() {
		made = append(missingFolders(c.target), made...)
		if err := c.apply(); err != nil {
			return rollBack(fmt.Errorf("cannot %s %s: %w", c.Verb(), c.Path, cause(err)), done, made)
		}
		done = append(done, c)
	}
	removeIfEmpty(p.emptied)
	return nil
}

func (c *Change) apply() error {
	now, err := read(c.target)
	if err != nil {
		return err
	}
	if now != c.before && now != c.after {
		return errors.New("another program has just changed it; try again")
	}
	return write(c.target, c.after)
}

func rollBack(failure error, done []*Change, made []string) error {
	var stuck []string
	for _, c := range slices.Backward(done) {
		if write(c.target, c.before) != nil {
			stuck = append(stuck, c.Path)
		}
	}
	removeIfEmpty(made)
	if len(stuck) > 0 {
		return fmt.Errorf("%w\nthese could not be put back: %s", failure, strings.Join(stuck, ", "))
	}
	return fmt.Errorf("%w\nnothing was changed", failure)
}

func removeIfEmpty(dirs []string) {
	for _, dir := range dirs {
		// Remove would take a link to a folder, however full.
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			os.Remove(dir)
		}
	}
}
