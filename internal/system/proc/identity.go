package proc

import (
	"errors"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
)

// firstNamespace is the number that Linux gives the PID namespace in which it starts.
const firstNamespace = "4026531836"

// Space is where a pid has its meaning: on Linux a PID namespace in one boot,
// as "NAMESPACE-BOOT". It is empty on other systems, and in what release 0.1.0
// stored, and then stands for the reader's own.
type Space string

func (s Space) namespace() string {
	namespace, _, _ := strings.Cut(string(s), "-")
	return namespace
}

func (s Space) boot() string {
	_, boot, _ := strings.Cut(string(s), "-")
	return boot
}

// Valid reports whether s has the form of a space, and so is safe in a file's name.
func (s Space) Valid() bool {
	const maxLength = 32
	return len(s) <= maxLength && strings.Trim(string(s), "0123456789abcdef-") == ""
}

// First reports whether s is the machine's own namespace, from which every process can be seen.
func (s Space) First() bool { return s == "" || s.namespace() == firstNamespace }

// OtherBoot reports whether s is known to be of another boot than this process's.
func (s Space) OtherBoot() bool {
	here := Here()
	return s.boot() != here.boot() && s.boot() != "" && (here == "" || here.boot() != "")
}

// ID tells a process from every other.
type ID struct {
	PID int
	// Start is zero if it could not be read.
	Start int64
	Space Space
}

// IDOf returns the ID of the process that has this pid here and now.
func IDOf(pid int) ID {
	start, _ := Start(pid)
	return ID{pid, start, Here()}
}

// Name is a file name for the pid in its space. In the first namespace it is the plain pid.
func (id ID) Name() string {
	if id.PID == 0 || id.Space.First() {
		return strconv.Itoa(id.PID)
	}
	return strconv.Itoa(id.PID) + "-" + string(id.Space)
}

// Named undoes Name, which keeps no start. The pid is zero if name has none.
func Named(name string) ID {
	number, space, inner := strings.Cut(name, "-")
	pid, _ := strconv.Atoi(number)
	if here := Here(); !inner && here != "" {
		space = firstNamespace + "-" + here.boot()
	}
	return ID{PID: pid, Space: Space(space)}
}

// Fate is what is known of a process.
type Fate int

// The fates. Unknown is not dead.
const (
	Unknown Fate = iota
	Running
	Gone
)

// Find tells the fate of a process, and gives its ID in this process's space if
// it is Running. Without a start, that is whichever process has the pid now.
// For one of another namespace it reads all of /proc.
func Find(id ID) (ID, Fate) {
	switch {
	case id.PID <= 0:
		return ID{}, Unknown
	case id.Space.OtherBoot():
		return ID{}, Gone
	case id.Space != "" && id.Space.namespace() != Here().namespace():
		return search(id)
	}
	switch start, err := started(id.PID); {
	case errors.Is(err, info.ErrGone), err == nil && id.Start != 0 && start != id.Start:
		return ID{}, Gone
	case err != nil:
		return ID{}, Unknown
	default:
		return ID{id.PID, start, Here()}, Running
	}
}

// Start returns a value that tells the process pid from any other with that
// number, or zero if that cannot be read. It returns false if there is no such process.
func Start(pid int) (int64, bool) {
	found, fate := Find(ID{PID: pid})
	return found.Start, pid > 0 && fate != Gone
}

// Alive reports whether pid may still be the process whose Start was start. A
// zero start matches any process.
func Alive(pid int, start int64) bool {
	_, fate := Find(ID{PID: pid, Start: start})
	return pid > 0 && fate != Gone
}
