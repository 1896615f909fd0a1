package proc

import (
	"context"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/windows"
)

func detach(cmd *exec.Cmd) (started func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
	return func() {}
}

// Replace runs the given program and exits with its status. It returns only
// on failure. The console sends Ctrl-C to the program by itself.
func Replace(path string, argv, environ []string) error {
	cmd := &exec.Cmd{Path: path, Args: argv, Env: environ, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	signal.Ignore(os.Interrupt)
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

// Shell returns a command line ready to run, which ends with ctx.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "cmd", "/C", line)
}

// FileLimit returns how many files this process may have open.
func FileLimit() int { return math.MaxInt32 }
