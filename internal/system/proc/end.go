package proc

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// End asks a process to exit, or with force makes it. It does nothing, and
// returns nil, if pid is no longer the process that had this start.
func End(pid int, start int64, force bool) error {
	// First, because on Linux and Windows this is a handle that outlasts the pid's reuse.
	p, err := os.FindProcess(pid)
	if err == nil {
		defer func() { _ = p.Release() }()
	}
	switch _, fate := Find(ID{PID: pid, Start: start}); {
	case fate == Gone:
		return nil
	case fate != Running || start == 0:
		return errors.New("its start time cannot be read")
	case err != nil:
		return err
	case force || runtime.GOOS == "windows":
		err = p.Kill()
	default:
		err = p.Signal(syscall.SIGTERM)
	}
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}
