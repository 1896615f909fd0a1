// Package git reads a checkout's own files, since a hook cannot afford to start the program.
package git

import (
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// Checkout is where a folder stands in git. The zero one is in no repository.
type Checkout struct {
	// Branch is empty on a detached head.
	Branch string
	// Repository is the folder of the main worktree, or of a bare repository.
	Repository string
}

// Find looks in dir and above it.
func Find(dir string) Checkout {
	for last := ""; filepath.IsAbs(dir) && dir != last; dir, last = filepath.Dir(dir), dir {
		own := filepath.Join(dir, ".git")
		if linked, ok := strings.CutPrefix(read(own), "gitdir: "); ok {
			own = from(dir, linked)
		}
		head := read(filepath.Join(own, "HEAD"))
		if head == "" {
			continue
		}
		c := Checkout{Repository: dir}
		if common := read(filepath.Join(own, "commondir")); common != "" {
			c.Repository = from(own, common)
			if filepath.Base(c.Repository) == ".git" {
				c.Repository = filepath.Dir(c.Repository)
			}
		}
		// A repository that keeps its refs in a table has a placeholder here.
		if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok && branch != ".invalid" {
			c.Branch = branch
		}
		return c
	}
	return Checkout{}
}

func read(path string) string {
	text, _ := textfile.Read(path, 8<<10) // what cannot be read is not there
	return strings.TrimSpace(text)
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
