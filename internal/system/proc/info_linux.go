package proc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
)

// This file reads /proc itself because gopsutil leaves out the CPU time of
// finished children, which is most of a build's, and reads every process on
// the machine to list the children of one.

// tick is the unit of /proc's times, the same on every architecture that Go runs on.
const tick = 10 * time.Millisecond

type stat struct {
	name            string
	parent, session int
	terminal        int64
	threads         int64
	cpu, start      int64 // in ticks
}

func path(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readStat returns info.ErrGone for a zombie. That the file is missing proves
// nothing, since /proc can be mounted to hide processes.
func readStat(pid int) (stat, error) {
	if !ownProc() {
		return stat{}, errForeignProc
	}
	data, err := readFile(path(pid, "stat"))
	if err != nil {
		return stat{}, err
	}
	return parseStat(data)
}

func parseStat(data []byte) (stat, error) {
	const firstField = 3 // as proc(5) numbers them
	open, end := bytes.IndexByte(data, '('), bytes.LastIndexByte(data, ')')
	fields := strings.Fields(string(data[end+1:]))
	if open < 0 || end < open || len(fields) <= 22-firstField {
		return stat{}, io.ErrUnexpectedEOF
	}
	field := func(n int) int64 {
		v, _ := strconv.ParseInt(fields[n-firstField], 10, 64)
		return v
	}
	// The state is that of the first thread, which others may outlive.
	if threads := field(20); (fields[0] == "Z" || fields[0] == "X") && threads <= 1 {
		return stat{}, info.ErrGone
	}
	return stat{
		name: string(data[open+1 : end]), parent: int(field(4)), session: int(field(6)), terminal: field(7), threads: field(20),
		cpu: field(14) + field(15) + field(16) + field(17), start: field(22),
	}, nil
}

// exited reports whether a failure to read about pid came of its exit. The
// signal 0 needs no open file, and finds a hidden process too.
func exited(pid int, err error) bool {
	return errors.Is(err, info.ErrGone) || err != nil && errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

func started(pid int) (int64, error) {
	s, err := readStat(pid)
	if exited(pid, err) {
		return 0, info.ErrGone
	}
	if err != nil {
		return 0, err
	}
	offset, err := bootOffset()
	return s.start - offset, err
}

// Identify returns the name of a process's program and its parent, or zeros.
func Identify(pid int) (program string, parent int) {
	s, _ := readStat(pid)
	return s.name, s.parent
}

// Arguments returns the command line of a process.
func Arguments(pid int) []string {
	if !ownProc() {
		return nil
	}
	data, _ := readFile(path(pid, "cmdline"))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Environ returns the environment that a process was started with, if it can be read.
func Environ(pid int) []string {
	if !ownProc() {
		return nil
	}
	data, _ := readFile(path(pid, "environ"))
	return strings.Split(string(data), "\x00")
}

// Descendants returns the children of pid, each with its own.
func Descendants(pid int) []Info {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // fails only for an unknown clock
	boot := time.Now().Round(0).Add(-time.Duration(uptime.Nano()))

	offset, _ := bootOffset() // if it fails, so does every check of a start

	children := listedChildren
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		children = scanChildren()
	}
	var walk func(pid int, oneThread bool) (infos []Info, whole bool)
	walk = func(pid int, oneThread bool) (infos []Info, whole bool) {
		pids, whole := children(pid, oneThread)
		for _, child := range pids {
			s, err := readStat(child)
			if err != nil || s.parent != pid {
				whole = whole && (err == nil || exited(child, err))
				continue
			}
			read, wrote, err := readIO(child)
			below, all := walk(child, s.threads == 1)
			infos = append(infos, Info{
				PID: child, Name: s.name, Born: boot.Add(time.Duration(s.start) * tick), Start: s.start - offset,
				CPU: time.Duration(s.cpu) * tick, IO: read + wrote, Wrote: wrote, Unread: err != nil || !all, Children: below,
			})
		}
		return infos, whole
	}
	infos, whole := walk(pid, false)
	for i := range infos {
		infos[i].Unread = infos[i].Unread || !whole // what is missing may be any call's
	}
	return infos
}

func listedChildren(pid int, oneThread bool) (children []int, whole bool) {
	threads := []string{strconv.Itoa(pid)}
	if !oneThread {
		threads = threadsOf(pid)
	}
	whole = len(threads) > 0
	for _, thread := range threads {
		data, err := readFile(path(pid, "task/"+thread+"/children"))
		whole = whole && (err == nil || vanished(err))
		children = append(children, numbers(string(data))...)
	}
	return children, whole
}

// vanished reports whether err came of an entry leaving /proc after it was listed.
func vanished(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESRCH) }

// numbers returns the words of text that are numbers.
func numbers(text string) (found []int) {
	for word := range strings.FieldsSeq(text) {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}

// listed returns every process that /proc shows.
func listed() (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, e := range entries {
		pids = append(pids, numbers(e.Name())...)
	}
	return pids, err
}

// scanChildren serves kernels that were built without the children files.
func scanChildren() func(int, bool) ([]int, bool) {
	byParent := map[int][]int{}
	pids, err := listed()
	for _, pid := range pids {
		if s, err := readStat(pid); err == nil {
			byParent[s.parent] = append(byParent[s.parent], pid)
		}
	}
	return func(pid int, _ bool) ([]int, bool) { return byParent[pid], err == nil }
}

func readIO(pid int) (read, wrote int64, err error) {
	data, err := readFile(path(pid, "io"))
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(line, ":")
		switch n, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64); key {
		case "rchar":
			read = n
		case "wchar":
			wrote = n
		}
	}
	return read, wrote, err
}

// Session returns the processes of the session that the given one leads or led,
// such as those that `nohup` has left behind. They have only a pid, a name and a start.
func Session(leader int, start int64) (members []Info) {
	// The number is not given out again while the session has a member.
	if now, err := started(leader); err == nil && now != start {
		return nil
	}
	offset, _ := bootOffset()
	pids, _ := listed()
	for _, pid := range pids {
		if s, err := readStat(pid); err == nil && s.session == leader {
			members = append(members, Info{PID: pid, Name: s.name, Start: s.start - offset})
		}
	}
	return members
}
