package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Executable returns the path under which an install should run this program,
// given the path that the system knows it by and the name it was called by.
// The system's may lie in a folder named for this version, whereas a package
// manager's link to it outlives an upgrade.
func Executable(running, calledAs string) (string, error) {
	if temporary(running) {
		return "", fmt.Errorf("%s is a temporary build by `go run`, and an install would fall silent once it is gone\n"+
			"run `go install ./cmd/meanwhile`, and install with that program", running)
	}
	self, err := os.Stat(running)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"meanwhile", calledAs} {
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			continue
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, self) {
			return path, nil
		}
	}
	return running, nil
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
