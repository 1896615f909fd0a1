package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// This file reads /proc itself because gopsutil leaves out the CPU time of
// finished children, which is most of a build's, and reads every process on
// the machine to list the children of one.

// tick is the unit of /proc's times, the same on every architecture that Go runs on.
const tick = 10 * time.Millisecond

type stat struct {
	name       string
	parent     int
	cpu, start int64 // in ticks
}

func path(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readStat reports false for a process that has exited, waited for or not.
func readStat(pid int) (stat, bool) {
	data, _ := os.ReadFile(path(pid, "stat"))
	open, end := bytes.IndexByte(data, '('), bytes.LastIndexByte(data, ')')
	if open < 0 || end < open {
		return stat{}, false
	}
	const firstField = 3 // as proc(5) numbers them
	fields := strings.Fields(string(data[end+1:]))
	if len(fields) <= 22-firstField || fields[0] == "Z" || fields[0] == "X" {
		return stat{}, false
	}
	field := func(n int) int64 {
		v, _ := strconv.ParseInt(fields[n-firstField], 10, 64)
		return v
	}
	return stat{
		name: string(data[open+1 : end]), parent: int(field(4)),
		cpu: field(14) + field(15) + field(16) + field(17), start: field(22),
	}, true
}

// Start returns a value that tells the running process pid from any other
// with that number, or false if there is none.
func Start(pid int) (int64, bool) {
	s, ok := readStat(pid)
	return s.start, ok
}

// Identify returns the name of a process's program and its parent, or zeros.
func Identify(pid int) (program string, parent int) {
	s, _ := readStat(pid)
	return s.name, s.parent
}

// Arguments returns the command line of a process.
func Arguments(pid int) []string {
	data, _ := os.ReadFile(path(pid, "cmdline"))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Descendants returns the children of pid, each with its own.
func Descendants(pid int) []Info {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // fails only for an unknown clock
	boot := time.Now().Round(0).Add(-time.Duration(uptime.Nano()))

	children := listedChildren
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		children = scanChildren()
	}
	var walk func(pid int) []Info
	walk = func(pid int) (infos []Info) {
		for _, child := range children(pid) {
			if s, ok := readStat(child); ok && s.parent == pid {
				infos = append(infos, Info{
					PID: child, Name: s.name, Born: boot.Add(time.Duration(s.start) * tick),
					CPU: time.Duration(s.cpu) * tick, IO: readIO(child), Children: walk(child),
				})
			}
		}
		return infos
	}
	return walk(pid)
}

func listedChildren(pid int) (children []int) {
	files, _ := filepath.Glob(path(pid, "task/*/children"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		for field := range strings.FieldsSeq(string(data)) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// scanChildren serves kernels that were built without the children files.
func scanChildren() func(int) []int {
	byParent := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil {
			if s, ok := readStat(pid); ok {
				byParent[s.parent] = append(byParent[s.parent], pid)
			}
		}
	}
	return func(pid int) []int { return byParent[pid] }
}

func readIO(pid int) (total int64) {
	data, _ := os.ReadFile(path(pid, "io"))
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, ":"); key == "rchar" || key == "wchar" {
			n, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			total += n
		}
	}
	return total
}
