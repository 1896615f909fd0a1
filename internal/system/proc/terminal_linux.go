package proc

import "golang.org/x/sys/unix"

// RunsOn reports whether the terminal at path is the one that controls a process.
func RunsOn(pid int, path string) bool {
	var device unix.Stat_t
	s, err := readStat(pid)
	return err == nil && s.terminal != 0 && unix.Stat(path, &device) == nil && uint64(s.terminal) == device.Rdev
}
