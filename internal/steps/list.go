package steps

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile/statusfile"
)

// StallAfter is how long a run may go without an update before it has stalled.
const StallAfter = 10 * time.Minute

// An Entry is what one status file says.
type Entry struct {
	statusfile.State
	Path string `json:"path"`

	Failing     bool                    `json:"-"`
	Warnings    []statusfile.Problem    `json:"-"`
	Transitions []statusfile.Transition `json:"-"`
	// Updated is Last Updated or, in a file without it, the time of the last write.
	Updated time.Time `json:"-"`
}

// Stalled reports whether the run is IN_PROGRESS and not updated for longer than after.
func (e Entry) Stalled(now time.Time, after time.Duration) bool {
	return e.Status == statusfile.InProgress && now.Sub(e.Updated) > after
}

// Load reads one status file. Names that it leaves out are taken from its path.
func Load(path string) (Entry, error) {
	f, err := statusfile.Read(path)
	if err != nil {
		return Entry{}, err
	}
	e := entry(path, f)
	if e.Status == "" {
		return Entry{}, fmt.Errorf("%s: line 1: the file is empty", path)
	}
	return e, nil
}

func entry(path string, f *statusfile.File) Entry {
	e := Entry{State: f.State(), Path: path, Failing: f.Failing(), Warnings: f.Warnings(), Transitions: f.Transitions()}
	e.Agent = cmp.Or(e.Agent, strings.TrimSuffix(filepath.Base(path), ".md"))
	if dir := filepath.Dir(path); e.Feature == "" && filepath.Base(dir) == statusFolder {
		e.Feature = filepath.Base(filepath.Dir(dir))
	}
	if e.LastUpdated != nil {
		e.Updated = *e.LastUpdated
	} else if info, err := os.Stat(path); err == nil {
		e.Updated = info.ModTime()
	}
	return e
}

// Files returns the status files of a feature, or of all if feature is "",
// in order of name. What it cannot look into is returned beside them.
func Files(root, feature string) (paths []string, skipped []error) {
	folders, skipped := statusFolders(root, feature)
	for _, dir := range folders {
		files, err := os.ReadDir(dir)
		if err != nil {
			skipped = append(skipped, err)
		}
		for _, file := range files {
			path := filepath.Join(dir, file.Name())
			if filepath.Ext(path) != ".md" {
				continue
			}
			if file.Type()&fs.ModeSymlink != 0 {
				if err := confine(root, path); err != nil {
					skipped = append(skipped, err)
					continue
				}
			}
			paths = append(paths, path)
		}
	}
	return paths, skipped
}

func statusFolders(root, feature string) (folders []string, skipped []error) {
	features, err := os.ReadDir(specs(root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		skipped = append(skipped, err)
	}
	for _, f := range features {
		if feature != "" && f.Name() != feature || f.Type().IsRegular() {
			continue
		}
		dir := filepath.Join(specs(root), f.Name(), statusFolder)
		_, err := os.Stat(dir)
		if err == nil {
			err = confine(root, filepath.Join(dir, "*.md"))
		}
		if err == nil {
			folders = append(folders, dir)
		} else if !errors.Is(err, fs.ErrNotExist) {
			skipped = append(skipped, err)
		}
	}
	return folders, skipped
}

// List loads what [Files] finds. One bad file does not hide the others.
func List(root, feature string) (entries []Entry, skipped []error) {
	paths, skipped := Files(root, feature)
	entries, errs := make([]Entry, len(paths)), make([]error, len(paths))
	workers := min(runtime.GOMAXPROCS(0), 8)
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(paths); i += workers {
				entries[i], errs[i] = Load(paths[i])
			}
		})
	}
	wg.Wait()
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Path == "" })
	return entries, append(skipped, slices.DeleteFunc(errs, func(err error) bool { return err == nil })...)
}

// Unwritten returns the agent-status folders in which no agent has written a file.
func Unwritten(root string) []string {
	folders, _ := statusFolders(root, "")
	return slices.DeleteFunc(folders, func(dir string) bool {
		files, err := os.ReadDir(dir)
		return err != nil || slices.ContainsFunc(files, func(f fs.DirEntry) bool { return filepath.Ext(f.Name()) == ".md" })
	})
}

// Check returns the problems of one file.
func Check(path string, now time.Time) ([]statusfile.Problem, error) {
	f, err := statusfile.Read(path)
	if err != nil {
		return nil, err
	}
	return f.Check(now.Add(-StallAfter)), nil
}

// Fix closes a stalled run as FAILED, and closes what a finished one left open.
// It decides under the lock, so a run that has just moved on is left alone.
func Fix(path string, now time.Time) (fixed bool, err error) {
	err = statusfile.Update(path, func(f *statusfile.File) error {
		leftOpen := func(p statusfile.Problem) bool { return p.Code == "left-open" }
		switch e := entry(path, f); {
		case e.Stalled(now, StallAfter):
			fixed = true
			return f.Abort("No update since "+e.Updated.Format(time.RFC3339)+"; closed by meanwhile steps check --fix", now)
		case slices.ContainsFunc(f.Check(now), leftOpen):
			fixed = true
			return f.Finish(now)
		}
		return nil
	})
	return fixed && err == nil, err
}
