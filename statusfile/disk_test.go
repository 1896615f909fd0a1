package statusfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func done(f *File) error { return f.Done("", later()) }

func TestUpdateKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target.md"), filepath.Join(t.TempDir(), "link.md")
	must(t, os.WriteFile(target, []byte(clean(t)), 0o640))
	must(t, os.Symlink(target, link))
	must(t, Update(link, done))
	f, err := Read(target)
	must(t, err)
	info, err := os.Stat(target)
	must(t, err)
	if files, _ := os.ReadDir(dir); f.State().Status != Done || info.Mode().Perm() != 0o640 || len(files) != 1 {
		t.Errorf("status %s, mode %v, files %v", f.State().Status, info.Mode(), files)
	}
}

func TestRefusedUpdateChangesNothing(t *testing.T) {
	dir := t.TempDir()
	err := Update(filepath.Join(dir, "new", "a.md"), done)
	if files, _ := os.ReadDir(dir); !errors.Is(err, ErrNotStarted) || len(files) > 0 {
		t.Errorf("got %v and %v", err, files)
	}
	path := filepath.Join(dir, "a.md")
	must(t, os.WriteFile(path, []byte(clean(t)), 0o444))
	if err := Update(path, done); !errors.Is(err, ErrWrite) {
		t.Errorf("read-only file: %v", err)
	}
	err = Update(path, func(f *File) error { return f.Decide(strings.Repeat("x", maxSize), "y", later()) })
	if err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("past the limit: %v", err)
	}
	if data, _ := os.ReadFile(path); string(data) != clean(t) {
		t.Error("the file changed")
	}
}

func TestUndatedTimesFollowTheLastWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.md")
	must(t, os.WriteFile(path, []byte(rewriting(`2026-03-0.T|\+02:00`, "")(clean(t))), 0o666))
	written := time.Date(2026, 3, 5, 0, 6, 0, 0, time.Local)
	must(t, os.Chtimes(path, written, written))
	f, err := Read(path)
	must(t, err)
	if s, w := f.State(), f.Warnings(); !s.Started.Equal(written.Add(-16*time.Minute)) || len(w) != 1 || w[0].Line != 8 {
		t.Errorf("started %v, warnings %v", s.Started, w)
	}
}
