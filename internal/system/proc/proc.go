// Package proc reads facts about local processes and starts detached ones.
package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
)

// Info is one reading of a process.
type Info = info.Process

// Flatten returns the processes with all their descendants, each before its children.
func Flatten(processes ...Info) (all []Info) {
	for _, p := range processes {
		all = append(append(all, p), Flatten(p.Children...)...)
	}
	return all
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
	defer detach(cmd)()
	cmd.Dir = filepath.VolumeName(executable) + string(os.PathSeparator)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}
