package proc

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
)

var errForeignProc = errors.New("/proc is that of another PID namespace")

// self is what never changes about this process's place.
var self struct {
	sync.Once
	space   Space
	ownProc bool
}

func readSelf() {
	const bootDigits = 8
	namespace, err := namespaceOf("/proc/self/ns/pid")
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err == nil {
		self.space = Space(namespace + "-" + string(boot[:min(len(boot), bootDigits)]))
	}
	if self.space.First() {
		self.ownProc = true
		return
	}
	pids, _ := nestedPIDs("/proc/self/status")
	self.ownProc = len(pids) <= 1
}

// Here returns the space of this process.
func Here() Space {
	self.Do(readSelf)
	return self.space
}

// ownProc is false in a sandbox that kept the /proc of the namespace around
// it, where the same numbers are other processes.
func ownProc() bool {
	self.Do(readSelf)
	return self.ownProc
}

func namespaceOf(link string) (string, error) {
	target, err := os.Readlink(link)
	return strings.Trim(target, "pid:[]"), err
}

// nestedPIDs returns a process's pids, from the namespace of /proc inwards to its own.
func nestedPIDs(status string) ([]int, error) {
	data, err := os.ReadFile(status)
	_, rest, _ := strings.Cut(string(data), "\nNSpid:")
	line, _, _ := strings.Cut(rest, "\n")
	return numbers(line), err
}

// bootOffset is the ticks that this process's time namespace adds to every start.
func bootOffset() (int64, error) {
	data, err := readFile("/proc/self/timens_offsets")
	_, line, _ := strings.Cut(string(data), "boottime")
	if n := numbers(line); len(n) >= 2 {
		return int64((time.Duration(n[0])*time.Second + time.Duration(n[1])) / tick), nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil // the kernel has no such namespaces
	}
	return 0, err
}

// search looks for a process of another namespace, which shows here only if
// that lies within this one.
func search(id ID) (ID, Fate) {
	pids, err := listed()
	if err != nil || !ownProc() {
		return ID{}, Unknown
	}
	// If /proc hides other users' processes, it hides the first.
	_, err = readStat(1)
	whole, within := err == nil, Here().First()
	for _, pid := range pids {
		namespace, _ := namespaceOf(path(pid, "ns/pid")) // unreadable for another user's
		within = within || namespace == id.Space.namespace()
		switch found, err := match(id, pid, namespace); {
		case found.PID != 0:
			return found, Running
		case err != nil && !vanished(err) && !errors.Is(err, info.ErrGone):
			whole = false
		}
	}
	if whole && within {
		return ID{}, Gone
	}
	return ID{}, Unknown
}

// match returns the ID here of the process pid, which is in namespace, if it is
// id. With an error, it may be.
func match(id ID, pid int, namespace string) (ID, error) {
	if namespace == Here().namespace() {
		return ID{}, nil
	}
	start, err := started(pid)
	// The offset of a time namespace need not be whole ticks.
	if err != nil || id.Start != 0 && max(start-id.Start, id.Start-start) > 1 {
		return ID{}, err
	}
	nested, err := nestedPIDs(path(pid, "status"))
	if len(nested) < 2 {
		return ID{}, err
	}
	own, between := nested[len(nested)-1] == id.PID, slices.Contains(nested[1:len(nested)-1], id.PID)
	switch {
	case own && namespace == id.Space.namespace():
	case !between && (!own || namespace != ""):
		return ID{}, nil
	case id.Start == 0:
		// It is another user's, or in a namespace further in, so only its start could tell.
		return ID{}, errors.ErrUnsupported
	}
	return ID{pid, start, Here()}, nil
}

// PeerSpace returns the space of the process that made a connection to a unix
// socket. It is not known if that has exited, or cannot be seen from here.
func PeerSpace(conn net.Conn) (space Space, known bool) {
	pid := peerPID(conn)
	if pid == 0 || !ownProc() {
		return "", false
	}
	// Unlike the link, this can be read of any process.
	if nested, err := nestedPIDs(path(pid, "status")); err == nil && len(nested) <= 1 {
		return Here(), true
	}
	namespace, err := namespaceOf(path(pid, "ns/pid"))
	return Space(namespace + "-" + Here().boot()), err == nil
}

func peerPID(conn net.Conn) (pid int) {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return 0
	}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}
