package proc

import "time"

// Wait is what a process is blocked on. The zero Wait says that this is not known.
type Wait struct {
	On WaitKind `json:",omitempty"`
	// Port is for Listening, and Holder, a pid, for Lock.
	Port   int `json:",omitempty"`
	Holder int `json:",omitempty"`
}

// WaitKind names a Wait.
type WaitKind string

// The kinds of wait.
const (
	// Relative is a child or a pipe: some other process decides how long.
	Relative  WaitKind = "relative"
	Input     WaitKind = "input"
	Network   WaitKind = "network"
	Listening WaitKind = "listening"
	Sleep     WaitKind = "sleep"
	Lock      WaitKind = "lock"
)

// Output is the regular file that a process has for its stdout.
type Output struct {
	Size      int64
	WrittenAt time.Time
}
