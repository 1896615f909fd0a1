package wire

import (
	"errors"
	"fmt"
	"net/http"
)

// Every failure of a Client's request matches one of these, by errors.Is.
var (
	// ErrNotRunning says that no daemon listens and none was to be started.
	ErrNotRunning  = errors.New("the daemon is not running")
	ErrCannotStart = errors.New("the daemon cannot start")
	// ErrTimeout says that the context ended first. The request may have been carried out.
	ErrTimeout = errors.New("the daemon did not answer in time")
	// ErrBroken says that the connection failed, or its answer could not be read.
	ErrBroken = errors.New("the connection to the daemon broke")
	// ErrRefused says that the request names no agent, or cannot be carried out as it is.
	ErrRefused = errors.New("the daemon refused the request")
	// ErrFailed says that the daemon is stopping, or cannot use its journal.
	ErrFailed = errors.New("the daemon failed")
)

// answered is an error in the daemon's own words.
type answered struct {
	status  int
	message string
}

func (a answered) Error() string { return a.message }

func (a answered) Unwrap() error {
	if a.status >= http.StatusInternalServerError {
		return ErrFailed
	}
	return ErrRefused
}

func because(kind, cause error) error { return fmt.Errorf("%w: %w", kind, cause) }
