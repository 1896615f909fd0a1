// Package steps keeps a project's agent status files: where they are, which
// steps an agent's definition gives, and what all the files say together.
package steps

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/statusfile"
)

const statusFolder = "agent-status"

// Root returns the nearest folder at or above dir that holds .claude or .git,
// or else dir. The .claude in home holds the user's settings and marks no project.
func Root(dir, home string) string {
	homeInfo, _ := os.Stat(home)
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if claude, err := os.Stat(filepath.Join(at, ".claude")); err == nil && claude.IsDir() {
			if info, err := os.Stat(at); err == nil && !os.SameFile(info, homeInfo) {
				return at
			}
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

func specs(root string) string { return filepath.Join(root, ".claude", "specs") }

// AgentName drops the plugin from an agent dispatched as plugin:name.
func AgentName(agent string) string { return agent[strings.LastIndex(agent, ":")+1:] }

// Path returns the status file of an agent, or an error if a name or a link
// would lead outside .claude/specs. Instance 2 and above, for copies of one
// agent that run at once, get a numbered file.
func Path(root, feature, agent string, instance int) (string, error) {
	name := strings.TrimSuffix(AgentName(agent), ".md")
	if !validName(feature) {
		return "", nameError("feature", feature)
	}
	if !validName(name) || strings.ContainsAny(agent, `/\`) {
		return "", nameError("agent", agent)
	}
	if instance > 1 {
		name += "-" + strconv.Itoa(instance)
	}
	path := filepath.Join(specs(root), feature, statusFolder, name+".md")
	if err := confine(root, path); err != nil {
		return "", err
	}
	return path, nil
}

// validName holds names to what every system allows, since projects are shared.
func validName(name string) bool {
	return strings.Trim(name, ". ") != "" && len(name) <= 200 && utf8.ValidString(name) && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, `/\:*?"<>|`) && !strings.ContainsFunc(name, unicode.IsControl)
}

func nameError(what, name string) error {
	return fmt.Errorf(`%q cannot name the %s: use one file name of up to 200 bytes, without / \ : * ? " < > |`, name, what)
}

// confine refuses a path that links, as planted in a clone, lead out of
// .claude/specs. That folder may itself link elsewhere in the project.
func confine(root, path string) error {
	var targets [3]string
	for i, p := range []string{root, specs(root), path} {
		var err error
		if targets[i], err = resolve(p); err != nil {
			return err
		}
	}
	if !within(targets[0], targets[1]) || !within(targets[1], targets[2]) || filepath.Ext(targets[2]) != ".md" {
		return fmt.Errorf("%s: a symbolic link leads outside the status files in .claude/specs; remove the link", path)
	}
	return nil
}

// resolve follows the links in as much of path as exists.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil || path == filepath.Dir(path) {
		return target, err
	}
	if _, err := os.Readlink(path); err == nil {
		return "", fmt.Errorf("%s is a broken symbolic link; remove it", path)
	}
	parent, err := resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Update is [statusfile.Update], except that a file missing from a folder that
// takes no writes is a failed write: the start before it could not work either.
func Update(path string, edit func(*statusfile.File) error) error {
	err := statusfile.Update(path, edit)
	if errors.Is(err, statusfile.ErrNotStarted) {
		if cause := probe(filepath.Dir(path)); cause != nil {
			return fmt.Errorf("%w: %w", statusfile.ErrWrite, cause)
		}
	}
	return err
}

// probe writes one byte in dir, or in its nearest ancestor that exists.
func probe(dir string) error {
	file, err := os.CreateTemp(dir, ".meanwhile-*.tmp")
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		return probe(filepath.Dir(dir))
	}
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write([]byte{0})
	return errors.Join(err, file.Close())
}
