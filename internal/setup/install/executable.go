package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// PathCommand is the hidden command with which meanwhile prints its own path.
const PathCommand = "executable"

// Executable is Lasting, for an install.
func Executable(running, calledAs string) (string, error) {
	if temporary(running) {
		return "", fmt.Errorf("%s is a temporary build by `go run`, and an install would fall silent once it is gone\n"+
			"run `go install ./cmd/meanwhile`, and install with that program", running)
	}
	return Lasting(running, calledAs), nil
}

// Lasting returns the path under which a harness should run this program,
// given the path that the system knows it by and the name it was called by.
// The system's may lie in a folder named for this version, whereas a package
// manager's link to it outlives an upgrade.
func Lasting(running, calledAs string) string {
	paths := onPath()
	if called, err := exec.LookPath(calledAs); err == nil {
		called, _ = filepath.Abs(called)
		paths = append(paths, called)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !SameFile(path, running) })
	if i := slices.IndexFunc(paths, func(path string) bool { return !harness.InVersionFolder(path) }); i >= 0 {
		return paths[i]
	}
	return append(paths, running)[0]
}

// Shim returns a version manager's program on PATH that runs this one, or ""
// if there is none or executable is already a link. A shim cannot be told from
// another copy of meanwhile but by running it.
func Shim(executable string) string {
	if info, err := os.Lstat(executable); err != nil || info.Mode()&os.ModeSymlink != 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, path := range onPath() {
		if SameFile(path, executable) {
			continue
		}
		cmd := exec.CommandContext(ctx, path, PathCommand)
		cmd.WaitDelay = 100 * time.Millisecond
		if out, err := cmd.Output(); err == nil && SameFile(strings.TrimSpace(string(out)), executable) {
			return path
		}
	}
	return ""
}

// onPath returns every meanwhile on PATH: a shim may put its version's folder ahead of itself.
func onPath() (paths []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, "meanwhile")); err == nil && filepath.IsAbs(dir) {
			paths = append(paths, path)
		}
	}
	return paths
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// temporary knows the two places of a `go run` build: go-buildNNN/bNNN/exe,
// and a folder HASH-d of the build cache.
func temporary(path string) bool {
	const hashLength = 64
	dir := filepath.Base(filepath.Dir(path))
	if hash, ok := strings.CutSuffix(dir, "-d"); ok && len(hash) == hashLength {
		return true
	}
	return dir == "exe" && slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(part string) bool {
		return strings.HasPrefix(part, "go-build")
	})
}
