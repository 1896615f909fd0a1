package wire

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	pollInterval = 4 * time.Millisecond
	// StartError is the file, in the state folder, in which a daemon that
	// could not start says why. It has no stderr to say it on.
	StartError = "daemon.error"
)

func (c Client) connect(ctx context.Context) (net.Conn, error) {
	socket, err := c.Home.Socket()
	if err != nil {
		return nil, because(ErrCannotStart, err)
	}
	var exited <-chan error
	for {
		conn, err := (&net.Dialer{}).DialContext(ctx, "unix", socket)
		switch {
		case err == nil:
			return conn, nil
		case c.Executable == "":
			return nil, ErrNotRunning
		case exited == nil && !c.Locked():
			if exited, err = c.start(); err != nil {
				return nil, because(ErrCannotStart, err)
			}
		}
		select {
		case err := <-exited:
			exited = nil
			if err != nil {
				return nil, c.startError()
			}
		case <-ctx.Done():
			return nil, fmt.Errorf("%w, as it was starting: %w", ErrTimeout, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

func (c Client) start() (exited <-chan error, err error) {
	return proc.Detach(c.Executable, []string{"daemon", "run", "--on-demand"}, c.daemonEnviron())
}

// succeeded is set by the first attempt: the program on disk may no longer be this one.
var succeeded atomic.Bool

// succeed starts a daemon to take over from one of an earlier release. Its
// caller has been answered, and does not wait for that.
func (c Client) succeed(release string) {
	if c.Executable != "" && buildinfo.Older(release, buildinfo.Release) && !succeeded.Swap(true) {
		_, _ = c.start() // until then the earlier one serves
	}
}

// daemonEnviron leaves out nearly all of the process that happens to start
// the daemon: its secrets, and its settings, which are not other agents'. The
// fleet's settings are the machine's, and a CI job has no other way to give them.
func (c Client) daemonEnviron() []string {
	environ := append(config.DaemonEnviron(os.Getenv), c.Home.Environ...)
	// For status files, and for desktop notifications.
	for _, name := range []string{"HOME", "TZ", "SYSTEMROOT", "PATH", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"} {
		if value, ok := os.LookupEnv(name); ok {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

func (c Client) startError() error {
	if why, err := os.ReadFile(c.Home.Path(StartError)); err == nil {
		return fmt.Errorf("%w: %s", ErrCannotStart, strings.TrimSpace(string(why)))
	}
	return fmt.Errorf("%w; is %s writable? `meanwhile daemon run` shows the cause", ErrCannotStart, c.Home.State)
}

// Locked reports whether a daemon is starting, running or stopping.
func (c Client) Locked() bool {
	lock := flock.New(c.Home.DaemonLock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Stop returns once the daemon has finished its work and let go of its files.
func (c Client) Stop(ctx context.Context) error {
	if err := c.do(ctx, http.MethodDelete, Daemon, nil); err != nil {
		return err
	}
	// A hook may start the next daemon at once, which is as good as an exit.
	for c.Locked() {
		if _, err := c.Status(ctx); err == nil {
			break
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w, as it was stopping: %w", ErrTimeout, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
	return nil
}
