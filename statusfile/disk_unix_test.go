//go:build unix

package statusfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestNewFilesFollowTheProjectAndNotTheUmask(t *testing.T) {
	for _, c := range []struct {
		umask                 int
		project, folder, file fs.FileMode
	}{
		{0o077, 0o755, 0o755, 0o644},
		{0o000, 0o755, 0o755, 0o644},
		{0o022, 0o700, 0o700, 0o600},
		{0o022, 0o770, 0o770, 0o660},
		{0o000, 0o777, 0o775, 0o664},
	} {
		project := t.TempDir()
		must(t, os.Chmod(project, c.project))
		path := filepath.Join(project, "a", "b", "agent.md")
		old := syscall.Umask(c.umask)
		err := Update(path, func(f *File) error { return f.Start(Plan{Steps: []Step{{ID: "a"}}}, later()) })
		syscall.Umask(old)
		must(t, err)
		for path, want := range map[string]fs.FileMode{path: c.file, filepath.Dir(path): c.folder, filepath.Join(project, "a"): c.folder} {
			info, err := os.Stat(path)
			must(t, err)
			if info.Mode().Perm() != want {
				t.Errorf("umask %o in %o: %s is %v, want %v", c.umask, c.project, path, info.Mode(), want)
			}
		}
	}
}
