//go:build unix

package proc

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A descriptor that this process inherited would be passed on, unless its
	// place among the extra files is nil.
	const firstExtra = 3
	last := firstExtra - 1
	open, _ := os.ReadDir("/dev/fd")
	for _, e := range open {
		fd, _ := strconv.Atoi(e.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			last = max(last, fd)
		}
	}
	cmd.ExtraFiles = make([]*os.File, last+1-firstExtra)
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
