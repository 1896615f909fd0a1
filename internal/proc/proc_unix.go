//go:build unix

package proc

import (
	"context"
	"os/exec"
	"syscall"
)

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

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
