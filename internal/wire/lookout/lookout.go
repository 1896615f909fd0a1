// Package lookout tells a daemon in a container about the processes that it
// cannot see: those outside, and those of other containers.
//
// A lookout is a small process beside a harness. It keeps a file locked for as
// long as the harness runs, so that the lock is freed even if a whole container
// is killed, and it reads the harness's descendants when the daemon asks.
package lookout

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// Command is the hidden command that calls Run, with a pid and its start.
const Command = "lookout"

const (
	// interval is under the daemon's round, so that each round finds a new sample.
	interval = 700 * time.Millisecond
	// startWait is how long a lookout may take to start before another is tried.
	startWait = 10 * time.Second
	// sampleLife keeps a sample that was left from one call out of the next.
	sampleLife = 3 * time.Second
)

// The files in a process's folder. The lock is empty until a lookout holds it,
// and then has the process's start.
const (
	lockFile     = "lookout.lock"
	questionFile = "lookout.question"
	sampleFile   = "lookout.sample"
)

func wantedFile(h home.Home) string { return h.Path("daemon.contained") }

// Want is for a daemon that starts: it asks for lookouts unless it sees every
// process. Those beside it get one too, since its successor may be elsewhere.
func Want(h home.Home) error {
	if !proc.Here().First() {
		return home.WriteFile(wantedFile(h), nil)
	}
	if err := os.Remove(wantedFile(h)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Ensure starts a lookout for a process of the caller's own space, if one is wanted and none runs.
func Ensure(h home.Home, executable string, id proc.ID) error {
	if _, err := os.Stat(wantedFile(h)); err != nil {
		return nil
	}
	path := h.SessionOf(id, lockFile)
	if file, err := os.Stat(path); err == nil {
		starting := file.Size() == 0 && time.Since(file.ModTime()) < startWait
		if starting || !free(path) {
			return nil
		}
		os.Remove(path)
	}
	_ = home.MakeDir(filepath.Dir(path)) // if it fails, so does the next line
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	claim.Close()
	_, err = proc.Detach(executable, []string{Command, strconv.Itoa(id.PID), strconv.FormatInt(id.Start, 10)}, h.Environ)
	return err
}

// free reports whether the lock is known to have no holder.
func free(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, _ := lock.TryRLock()
	return free
}

// Run is the lookout. It returns once the process has gone, or its lock has been deleted.
func Run(ctx context.Context, h home.Home, id proc.ID) error {
	path := h.SessionOf(id, lockFile)
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	wait, done := context.WithTimeout(ctx, time.Second) // others test the lock
	defer done()
	if locked, _ := lock.TryLockContext(wait, 10*time.Millisecond); !locked {
		return nil
	}
	held, err := lock.Stat()
	if err := errors.Join(err, os.WriteFile(path, []byte(strconv.FormatInt(id.Start, 10)), 0o600)); err != nil {
		return err
	}
	sampler := Sampler{Digest: h.Digester()}
	for proc.Alive(id.PID, id.Start) {
		if file, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(file, held) {
			return nil
		}
		answer(h, id, &sampler)
		select {
		case <-ctx.Done():
			return os.Remove(path) // a free lock would say that the process has gone
		case <-time.After(interval):
		}
	}
	return nil
}

// answer writes a sample if one has been asked for.
func answer(h home.Home, id proc.ID, sampler *Sampler) {
	data, _ := os.ReadFile(h.SessionOf(id, questionFile))
	if os.Remove(h.SessionOf(id, questionFile)) != nil {
		return
	}
	var q Question
	_ = json.Unmarshal(data, &q) // that of release 0.1.0 is empty
	s := sampler.Take(id.PID, q)
	s.Descendants = scrub(s.Descendants)
	data, _ = json.Marshal(s)                             // it always encodes
	_ = home.WriteFile(h.SessionOf(id, sampleFile), data) // without it the call reads as unknown
}

func scrub(processes []proc.Info) []proc.Info {
	var scrubber redact.Scrubber
	for i := range processes {
		processes[i].Name = scrubber.Name(processes[i].Name)
		scrub(processes[i].Children)
	}
	return processes
}

// Fate is what a process's lookout knows of it, or Unknown if it has had none.
func Fate(h home.Home, id proc.ID) proc.Fate {
	path := h.SessionOf(id, lockFile)
	data, _ := os.ReadFile(path)
	start, err := strconv.ParseInt(string(data), 10, 64)
	switch {
	case err != nil, start != 0 && start < id.Start: // that of an earlier process with the pid
		return proc.Unknown
	case id.Start != 0 && start > id.Start, free(path):
		return proc.Gone
	}
	return proc.Running
}

// Ask asks a process's lookout for a sample, and returns the latest, which is zero if it is not recent.
func Ask(h home.Home, id proc.ID, q Question) (s Sample) {
	question, _ := json.Marshal(q) // it always encodes
	// Not home.WriteFile, which would make a folder for a process that has no lookout.
	_ = os.WriteFile(h.SessionOf(id, questionFile), question, 0o600)
	data, _ := os.ReadFile(h.SessionOf(id, sampleFile))
	if json.Unmarshal(data, &s) != nil || time.Since(s.At).Abs() > sampleLife {
		return Sample{}
	}
	return s
}
