package daemon

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// unownedLife is how long a file is kept whose process is not known. It outlasts any wait of an agent's.
const unownedLife = 7 * 24 * time.Hour

// sweep removes the files that harness processes left behind.
func sweep(h home.Home) {
	sessions, _ := os.ReadDir(h.Sessions())
	for _, e := range sessions {
		dir := filepath.Join(h.Sessions(), e.Name())
		if pid, _ := strconv.Atoi(e.Name()); pid == 0 {
			sweepUntouched(dir)
		} else if !proc.Alive(pid, 0) {
			os.RemoveAll(dir)
		}
	}
	sweepUntouched(h.Markers())
	spool.Sweep(h.Spool())
}

// sweepUntouched removes each entry of dir in which nothing has changed for unownedLife.
func sweepUntouched(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		path, touched := filepath.Join(dir, e.Name()), false
		_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
			touched = err != nil || time.Since(info.ModTime()) < unownedLife
			if touched {
				return fs.SkipAll
			}
			return nil
		})
		if !touched {
			os.RemoveAll(path)
		}
	}
}
