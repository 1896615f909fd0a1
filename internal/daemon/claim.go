package daemon

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// lockWait outlasts the moment for which a client tests the lock.
	lockWait     = 100 * time.Millisecond
	takeOverWait = 10 * time.Second
)

// ErrRunning says that another daemon serves this Home.
var ErrRunning = errors.New("a daemon is already running")

// acquire takes the lock. It stops a daemon that holds it only if that is of
// an earlier release, or two installed ones would evict each other for ever.
func acquire(ctx context.Context, lock *flock.Flock, o Options) error {
	ctx, cancel := context.WithTimeout(ctx, takeOverWait)
	defer cancel()
	for holder := (wire.Client{Home: o.Home}); ; {
		wait, done := context.WithTimeout(ctx, lockWait)
		_, err := lock.TryLockContext(wait, lockWait/10)
		done()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if status, err := holder.Status(ctx); err != nil || !buildinfo.Older(status.Release, o.Release) {
			return ErrRunning
		}
		_ = holder.Stop(ctx) // the next round tells
	}
}

// socket is a listener that removes no file but its own: once that has been
// deleted, the name may be another daemon's.
type socket struct {
	*net.UnixListener
	path   string
	file   fs.FileInfo
	remove sync.Once
}

// listen may replace a stale socket because the caller holds the lock.
func listen(h home.Home) (_ *socket, err error) {
	s := &socket{}
	if s.path, err = h.Socket(); err != nil {
		return nil, err
	}
	if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if s.UnixListener, err = net.ListenUnix("unix", &net.UnixAddr{Name: s.path}); err != nil {
		return nil, err
	}
	s.file, err = os.Lstat(s.path)
	if err := errors.Join(err, os.Chmod(s.path, 0o600)); err != nil {
		s.UnixListener.Close()
		return nil, err
	}
	s.SetUnlinkOnClose(false)
	return s, nil
}

func (s *socket) reachable() bool {
	file, err := os.Lstat(s.path)
	return err == nil && os.SameFile(file, s.file)
}

func (s *socket) Close() error {
	s.remove.Do(func() {
		if s.reachable() {
			os.Remove(s.path)
		}
	})
	return s.UnixListener.Close()
}
