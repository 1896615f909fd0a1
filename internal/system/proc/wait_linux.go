package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Past these a process's wait is not worth what it costs to read.
const maxThreads, maxFiles = 64, 256

// Waits reads what processes are blocked on. It reads each of the kernel's
// tables once, so it is good for one moment only. The zero Waits is ready.
type Waits struct {
	tables map[string]map[string]tcpSocket // by network namespace, then as a descriptor's link
}

// Of goes by the name of the kernel function that pid sleeps in, which varies
// with the kernel, and by its open files. A name that it does not know gives the zero Wait.
func (w *Waits) Of(pid int) Wait {
	if !ownProc() {
		return Wait{}
	}
	channel := readText(path(pid, "wchan"))
	switch {
	case hasAny(channel, "do_wait", "kernel_wait", "sigsuspend", "pipe_read", "pipe_write", "pipe_wait"):
		return Wait{On: Relative}
	case hasAny(channel, "lock_inode_wait", "setlk", "flock"):
		return Wait{On: Lock, Holder: lockHolder(readText("/proc/locks"), pid)}
	case hasAny(channel, "nanosleep"):
		// Another thread may be the one that matters.
		if len(threadsOf(pid)) == 1 {
			return Wait{On: Sleep}
		}
	case hasAny(channel, "unix_stream_read", "unix_stream_data_wait", "wait_woken", "n_tty_read", "sk_wait_data", "inet_csk_accept", "inet_wait_for_connect"):
		return w.blocked(pid, channel)
	case polls(channel):
		return w.polling(pid)
	case hasAny(channel, "futex"):
		// Go's and Java's first thread leaves the polling to another.
		threads := threadsOf(pid)
		if len(threads) <= maxThreads && slices.ContainsFunc(threads, func(thread string) bool { return polls(readText(path(pid, "task/"+thread+"/wchan"))) }) {
			return w.polling(pid)
		}
	}
	return Wait{}
}

func polls(channel string) bool { return hasAny(channel, "poll", "do_select") }

// blocked is for a process that waits on one descriptor.
func (w *Waits) blocked(pid int, channel string) Wait {
	files := filesOf(pid)
	// Where Yama does not refuse it, this names the descriptor.
	if call := strings.Fields(readText(path(pid, "syscall"))); len(call) > 1 {
		if fd, err := strconv.ParseInt(call[1], 0, 32); err == nil && files[int(fd)] != "" {
			files = map[int]string{int(fd): files[int(fd)]}
		}
	}
	if strings.HasPrefix(channel, "unix_") {
		for fd, file := range files {
			if fd > 2 && isSocket(file) {
				return Wait{}
			}
		}
		if isSocket(files[0]) {
			return Wait{On: Input}
		}
		return Wait{}
	}
	terminal := false
	for fd, file := range files {
		terminal = terminal || fd != 1 && fd != 2 && isTerminal(file)
	}
	// A read of a terminal and one of a connection sleep under the same name.
	switch wait, hasTCP := w.sockets(pid, files); {
	case !terminal || strings.HasPrefix(channel, "inet_"):
		return wait
	case !hasTCP:
		return Wait{On: Input}
	}
	return Wait{}
}

// polling is for a process that waits on any of several descriptors, or for a timer.
func (w *Waits) polling(pid int) Wait {
	files := filesOf(pid)
	switch wait, hasTCP := w.sockets(pid, files); {
	case wait.On == Listening, !pollsInput(pid, files):
		return wait
	case !hasTCP:
		return Wait{On: Input}
	}
	return Wait{}
}

// pollsInput reports whether an epoll set has stdin, which Node opens anew if it is a terminal.
func pollsInput(pid int, files map[int]string) bool {
	if !isTerminal(files[0]) && !isSocket(files[0]) {
		return false
	}
	for fd, file := range files {
		if file != "anon_inode:[eventpoll]" {
			continue
		}
		for line := range strings.Lines(readText(path(pid, "fdinfo/"+strconv.Itoa(fd)))) {
			if n := numbers(line); strings.HasPrefix(line, "tfd:") && len(n) > 0 && files[n[0]] == files[0] {
				return true
			}
		}
	}
	return false
}

// lockHolder finds pid in /proc/locks, where a waiter follows its holder, after "->".
func lockHolder(locks string, pid int) int {
	const pidField = 4
	holder := 0
	for line := range strings.Lines(locks) {
		fields := strings.Fields(strings.Replace(line, "->", "", 1))
		if len(fields) <= pidField {
			continue
		}
		switch owner, _ := strconv.Atoi(fields[pidField]); {
		case !strings.Contains(line, "->"):
			holder = max(0, owner) // the lock of an open file description has none
		case owner == pid:
			return holder
		}
	}
	return 0
}

// filesOf returns the links of a process's descriptors, or none if it has too many.
func filesOf(pid int) map[int]string {
	names := namesIn(path(pid, "fd"))
	if len(names) > maxFiles {
		return nil
	}
	files := make(map[int]string, len(names))
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		files[fd], _ = os.Readlink(path(pid, "fd/"+name))
	}
	return files
}

func threadsOf(pid int) []string { return namesIn(path(pid, "task")) }

func namesIn(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1)
	return names
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isSocket(link string) bool { return strings.HasPrefix(link, "socket:") }

func isTerminal(link string) bool {
	return strings.HasPrefix(link, "/dev/pts/") || strings.HasPrefix(link, "/dev/tty")
}
