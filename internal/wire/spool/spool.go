// Package spool keeps prepared events on disk while the daemon is away.
package spool

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// MaxFiles bounds the spool. When it is full the oldest file makes room,
// since the newest events are the ones that say how agents ended.
const MaxFiles = 5000

// drainBatch is how many files share one commit.
const drainBatch = 200

// Put stores one hook call's events in a file that appears whole or not at all.
func Put(dir string, events []event.Event) error {
	// News of output is useless later, and there is enough of it to push out all else.
	events = slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return e.Kind == event.KindOutput })
	if len(events) == 0 {
		return nil
	}
	for i := range events {
		events[i].Live = event.Live{}
	}
	data, err := json.Marshal(events)
	if err != nil {
		return err
	}
	if names, _ := list(dir); len(names) >= MaxFiles {
		for _, name := range names[:len(names)-MaxFiles+1] {
			os.Remove(filepath.Join(dir, name))
		}
	}
	name := fmt.Sprintf("%020d-%s.json", time.Now().UnixNano(), rand.Text()[:8])
	return home.WriteFile(filepath.Join(dir, name), data)
}

// Drain hands the spooled events to commit, oldest first and marked Late, and
// removes their files once it has returned nil. A crash in between repeats
// events, which their ids make harmless. A file that cannot be read is
// dropped and reported.
func Drain(dir string, commit func([]event.Event) error) error {
	names, err := list(dir)
	for batch := range slices.Chunk(names, drainBatch) {
		var events []event.Event
		for _, name := range batch {
			var spooled []event.Event
			data, readErr := os.ReadFile(filepath.Join(dir, name))
			if errors.Is(readErr, syscall.EMFILE) || errors.Is(readErr, syscall.ENFILE) {
				return readErr // no fault of the file's
			}
			if readErr != nil || json.Unmarshal(data, &spooled) != nil {
				err = errors.Join(err, fmt.Errorf("dropped the unreadable spool file %s", name))
				continue
			}
			events = append(events, spooled...)
		}
		for i := range events {
			events[i].Late = true
		}
		if err := commit(events); err != nil {
			return err
		}
		for _, name := range batch {
			os.Remove(filepath.Join(dir, name))
		}
	}
	return err
}

// Sweep removes the files that killed hooks left unfinished.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && strings.HasPrefix(e.Name(), home.TempPrefix) && time.Since(info.ModTime()) > time.Hour {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// Len counts the files that wait.
func Len(dir string) int {
	names, _ := list(dir)
	return len(names)
}

func list(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), home.TempPrefix) {
			names = append(names, e.Name())
		}
	}
	return names, err
}
