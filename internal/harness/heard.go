package harness

import (
	"os"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

func heardFile(h home.Home, harness string) string { return h.Path("heard", harness) }

// NoteHeard records that an event has come from a harness, at the cost of one
// system call. A failure costs only doctor's knowledge of it.
func NoteHeard(h home.Home, harness string, now time.Time) {
	if os.Chtimes(heardFile(h, harness), now, now) != nil {
		_ = home.WriteFile(heardFile(h, harness), nil)
	}
}

// LastHeard returns the time of the latest NoteHeard, or zero.
func LastHeard(h home.Home, harness string) time.Time {
	info, err := os.Stat(heardFile(h, harness))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
