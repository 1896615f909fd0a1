//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// canStandIn gives temp the owner of a file, and reports whether renaming it
// over that file would lose nothing.
func canStandIn(temp string, file fs.FileInfo) bool {
	stat := file.Sys().(*syscall.Stat_t)
	return stat.Nlink == 1 && os.Chown(temp, int(stat.Uid), int(stat.Gid)) == nil
}
