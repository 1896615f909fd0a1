//go:build unix

package home

import (
	"fmt"
	"os"
	"syscall"
)

const userHomeVariable = "HOME"

// shortPrivateDir ignores TMPDIR, which differs between a user's processes
// and is itself long on macOS.
func shortPrivateDir() (string, error) {
	dir := fmt.Sprintf("/tmp/meanwhile-%d", os.Getuid())
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a private folder of yours: remove it, or set MEANWHILE_HOME to a shorter path", dir)
	}
	return dir, nil
}
