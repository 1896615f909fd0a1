package home

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const maxLogSize = 1 << 20

// Cause is a kind of failure for which doctor has advice of its own.
type Cause string

// The causes. The log has one in brackets after the time.
const (
	Spooled       Cause = "spooled"
	SocketDeleted Cause = "socket-deleted"
	OverLimit     Cause = "over-limit"
	FileLimit     Cause = "file-limit"
)

type caused struct {
	error
	cause Cause
}

func (c caused) Unwrap() error { return c.error }

// Mark returns err with a cause for the log.
func (c Cause) Mark(err error) error { return caused{err, c} }

// LogFile is where failures that nobody could be told of are noted.
func (h Home) LogFile() string { return h.Path("meanwhile.log") }

// Logf adds a line to the log, which keeps at most two files of about 1 MiB.
// The line must hold no text from an agent or a harness.
func (h Home) Logf(format string, args ...any) {
	if h.State == "" || MakeDir(h.State) != nil {
		return
	}
	if info, err := os.Stat(h.LogFile()); err == nil && info.Size() > maxLogSize {
		_ = os.Rename(h.LogFile(), h.LogFile()+".1")
	}
	f, err := os.OpenFile(h.LogFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer f.Close()
	failure := fmt.Sprintf(format, args...)
	for _, arg := range args {
		err, _ := arg.(error)
		if c, ok := errors.AsType[caused](err); ok {
			failure = fmt.Sprintf("[%s] %s", c.cause, failure)
		}
	}
	fmt.Fprintf(f, "%s %s\n", time.Now().Format(time.RFC3339), failure)
}
