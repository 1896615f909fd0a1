// Package info is what the two ways of reading processes, /proc and the portable one, have in common.
package info

import (
	"errors"
	"time"
)

// ErrGone says that a process has exited, waited for or not. Any other failure
// to read one says nothing about it.
var ErrGone = errors.New("no such process")

// Process is one reading of a process. It has no arguments, which may be secret.
type Process struct {
	PID  int
	Name string
	Born time.Time
	// Start tells it from any other process with its pid.
	Start int64
	// CPU and IO (in bytes) are totals. Where the system says, they include
	// the children that the process has waited for.
	CPU time.Duration
	IO  int64
	// Wrote is the part of IO that was written, where the system counts every write.
	Wrote int64
	// Unread says that a total or a child could not be read, as of another user's process.
	Unread bool
	// DiskOnly says that IO leaves out sockets and pipes. CPU is then exact, so
	// that even the least of their traffic moves it.
	DiskOnly bool

	Children []Process
}
