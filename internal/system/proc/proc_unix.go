//go:build unix

package proc

import (
	"context"
	"math"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// detach prepares cmd, and returns what is to be called once it has started.
func detach(cmd *exec.Cmd) (started func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A descriptor that this process inherited would be passed on, unless its
	// place among the extra files is nil. That fails near or past the limit on open
	// files, so one there is hidden for the moment, even from other goroutines' children.
	const firstExtra = 3
	last, high := firstExtra-1, FileLimit()/2
	var hidden []int
	open, _ := os.ReadDir("/dev/fd")
	for _, e := range open {
		fd, _ := strconv.Atoi(e.Name())
		switch flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); {
		case err != nil, flags&unix.FD_CLOEXEC != 0:
		case fd < high:
			last = max(last, fd)
		default:
			unix.CloseOnExec(fd)
			hidden = append(hidden, fd)
		}
	}
	cmd.ExtraFiles = make([]*os.File, last+1-firstExtra)
	return func() {
		for _, fd := range hidden {
			_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, 0)
		}
	}
}

// Replace makes this process the given program, so that its standard streams,
// signals and exit status need no passing on. It returns only on failure.
func Replace(path string, argv, environ []string) error { return syscall.Exec(path, argv, environ) }

// Shell returns a command line ready to run. When ctx ends, so does every
// process that the line started.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// FileLimit returns how many files this process may have open.
func FileLimit() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
