//go:build !linux

package proc

import (
	"net"

	"github.com/meanwhile/meanwhile/internal/system/proc/portable"
)

func started(pid int) (int64, error) { return portable.Start(pid) }

// Identify returns the name of a process's program and its parent, or zeros.
func Identify(pid int) (program string, parent int) { return portable.Identify(pid) }

// Arguments returns the command line of a process.
func Arguments(pid int) []string { return portable.Arguments(pid) }

// Environ returns the environment that a process was started with, if it can be read.
func Environ(pid int) []string { return portable.Environ(pid) }

// Descendants returns the children of pid, each with its own.
func Descendants(pid int) []Info { return portable.Descendants(pid) }

// Here returns the space of this process. These systems have only one, and
// their start times tell one boot from another.
func Here() Space { return "" }

// PeerSpace returns the space of the process that made a connection.
func PeerSpace(net.Conn) (space Space, known bool) { return "", true }

func search(ID) (ID, Fate) { return ID{}, Unknown }

// Session returns nothing: these systems are not asked for a process's session.
func Session(int, int64) []Info { return nil }

// Waits reads what processes are blocked on, which these systems do not say.
type Waits struct{}

// Of returns the zero Wait.
func (*Waits) Of(int) Wait { return Wait{} }

// OutputOf reports false: these systems do not show another process's files.
func OutputOf(int) (Output, bool) { return Output{}, false }

// OutputTail returns nothing, for the same reason.
func OutputTail(int, int64) (tail string, whole bool) { return "", false }
