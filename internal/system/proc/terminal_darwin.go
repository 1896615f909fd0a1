package proc

import "golang.org/x/sys/unix"

// RunsOn reports whether the terminal at path is the one that controls a process.
func RunsOn(pid int, path string) bool {
	var device unix.Stat_t
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && unix.Stat(path, &device) == nil && p.Eproc.Tdev == device.Rdev
}
