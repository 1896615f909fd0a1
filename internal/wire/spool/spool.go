// Package spool keeps prepared events on disk while the daemon is away.
package spool

import (
	"bytes"
	"cmp"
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
	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// MaxFiles bounds the spool. When it is full the oldest file makes room,
// since the newest events are the ones that say how agents ended.
const MaxFiles = 5000

// Files share one commit, up to this many and this many bytes.
const (
	drainFiles = 200
	drainSize  = event.MaxSize
)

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
	if len(events) > event.MaxBatch || !event.BatchFits(data) {
		return home.OverLimit.Mark(event.ErrBatch)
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
// events, which their ids make harmless. A file that cannot be read, or is
// over the limits of a batch, is dropped and reported.
func Drain(dir string, commit func([]event.Event) error) error {
	names, dropped := list(dir)
	var (
		events []event.Event
		paths  []string
		size   int
	)
	flush := func() error {
		if len(paths) == 0 {
			return nil
		}
		if err := commit(events); err != nil {
			return err
		}
		for _, path := range paths {
			os.Remove(path)
		}
		events, paths, size = nil, nil, 0
		return nil
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		spooled, n, err := read(path)
		if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
			return err // no fault of the file's
		}
		if err != nil {
			dropped = errors.Join(dropped, fmt.Errorf("dropped the unreadable spool file %s: %w", name, err))
		}
		if len(paths) == drainFiles || size+n > drainSize || len(events)+len(spooled) > event.MaxBatch {
			if err := flush(); err != nil {
				return err
			}
		}
		events, paths, size = append(events, spooled...), append(paths, path), size+n
	}
	return cmp.Or(flush(), dropped)
}

// read returns a file's events and its size. Its errors quote none of it.
func read(path string) (events []event.Event, size int, err error) {
	data, err := textfile.ReadBytes(path, event.MaxBatchSize)
	if err != nil {
		return nil, 0, err
	}
	if !event.BatchFits(data) {
		return nil, 0, event.ErrBatch
	}
	items := json.NewDecoder(bytes.NewReader(data))
	if first, _ := items.Token(); first != json.Delim('[') || !json.Valid(data) {
		return nil, 0, errors.New("it is not a JSON list")
	}
	var raw []json.RawMessage
	for items.More() {
		if len(raw) == event.MaxBatch {
			return nil, 0, event.ErrBatch
		}
		raw = append(raw, nil)
		_ = items.Decode(&raw[len(raw)-1]) // it is valid
	}
	events = make([]event.Event, len(raw))
	for i := range raw {
		if err := event.Decode(raw[i], &events[i]); err != nil {
			return nil, 0, err
		}
		events[i].Late = true
	}
	return events, len(data), nil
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
