package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// Inspect reports whether any of an install is at a place, and which program
// it runs, if its receipt is there to say.
func Inspect(place harness.Place) (installed bool, executable string) {
	s := newSite(&Plan{}, place)
	for _, f := range s.Files {
		found, _ := read(s.abs(f.Path))
		installed = installed || isOurs(f, found)
	}
	for _, setting := range s.Settings {
		found, _ := read(s.abs(setting.Path))
		installed = installed || holds(found.text, setting)
	}
	return installed, s.receipt.Executable
}

// Compare returns the files of a place that lack meanwhile's part, and those
// in which it is not what an install would write now.
func Compare(place harness.Place) (missing, outdated []string, err error) {
	s := newSite(&Plan{}, place)
	if err := s.attach(s.receipt.Executable); err != nil {
		return nil, nil, err
	}
	for _, c := range s.plan.Changes() {
		lacks := func(setting harness.Setting) bool {
			return s.abs(setting.Path) == c.Path && !holds(c.before.text, setting)
		}
		switch {
		case c.Path == s.abs(s.Receipt), strings.Contains(filepath.Base(c.Path), editedSuffix):
		case !c.before.exists || slices.ContainsFunc(s.Settings, lacks):
			missing = append(missing, c.Path)
		default:
			outdated = append(outdated, c.Path)
		}
	}
	// An earlier release's install is out of date in the files that it has, too.
	for _, f := range s.Files {
		if i := slices.Index(missing, s.abs(f.Path)); i >= 0 && f.Later && len(outdated) > 0 {
			outdated = append(outdated, missing[i])
			missing = slices.Delete(missing, i, i+1)
		}
	}
	return missing, outdated, nil
}

// Overlap reports whether two installs would share a folder, as the user's
// and a project's can when the project is the home folder.
func Overlap(a, b []harness.Place) bool {
	return slices.ContainsFunc(a, func(x harness.Place) bool {
		root, _ := resolve(x.Root)
		return slices.ContainsFunc(b, func(y harness.Place) bool {
			other, _ := resolve(y.Root)
			return root == other
		})
	})
}
