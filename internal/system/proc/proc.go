// Package proc reads facts about local processes and starts detached ones.
package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Info is one reading of a process. It has no arguments, which may be secret.
type Info struct {
	PID  int
	Name string
	Born time.Time
	// CPU and IO (in bytes) are totals. Where the system says, they include
	// the children that the process has waited for.
	CPU time.Duration
	IO  int64

	Children []Info
}

// Alive reports whether pid is still the process whose Start was start. A
// zero start matches any process.
func Alive(pid int, start int64) bool {
	now, ok := Start(pid)
	return ok && (start == 0 || start == now)
}

// Detach starts this program again with the given arguments and environment,
// in a session of its own, in the root folder and with none of this one's open files,
// so that nothing waits for it or is held open by it. The channel reports its exit.
// If an upgrade has deleted the program, the one on PATH is started.
func Detach(executable string, args, environ []string) (<-chan error, error) {
	if _, err := os.Stat(executable); errors.Is(err, fs.ErrNotExist) {
		if upgraded, err := exec.LookPath("meanwhile"); err == nil {
			executable = upgraded
		}
	}
	cmd := exec.Command(executable, args...)
	cmd.Env = environ
	detach(cmd)
	cmd.Dir = filepath.VolumeName(executable) + string(os.PathSeparator)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}
