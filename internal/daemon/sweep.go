package daemon

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// unownedLife is how long a file is kept whose process is not known. It outlasts any wait of an agent's.
const unownedLife = 7 * 24 * time.Hour

// sweep removes the files that harness processes left behind. It spares those
// of the watched processes, whose lookouts have yet to tell of their end.
func sweep(h home.Home, watched []core.Process) {
	spared := map[string]bool{}
	for _, p := range watched {
		spared[idOf(p).Name()] = true
	}
	sessions, _ := os.ReadDir(h.Sessions())
	for _, e := range sessions {
		if spared[e.Name()] {
			continue
		}
		dir, id := filepath.Join(h.Sessions(), e.Name()), proc.Named(e.Name())
		_, fate := proc.Find(id)
		if fate == proc.Unknown {
			fate = lookout.Fate(h, id)
		}
		switch {
		case id.PID == 0:
			sweepUntouched(dir)
		case fate == proc.Gone, fate == proc.Unknown && untouched(dir):
			os.RemoveAll(dir)
		}
	}
	sweepUntouched(h.Markers())
	spool.Sweep(h.Spool())
}

// sweepUntouched removes each entry of dir that is untouched.
func sweepUntouched(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if path := filepath.Join(dir, e.Name()); untouched(path) {
			os.RemoveAll(path)
		}
	}
}

// untouched reports whether nothing at or under path has changed for unownedLife.
func untouched(path string) bool {
	touched := false
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		touched = err != nil || time.Since(info.ModTime()) < unownedLife
		if touched {
			return fs.SkipAll
		}
		return nil
	})
	return !touched
}
