// Package tmux finds and selects panes. It never types into one.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// pipeGrace is how long output is read once the client has gone. It hands its
// stdout to the server, so one that is stuck would keep that open for ever.
const pipeGrace = 250 * time.Millisecond

// Pane is one pane of the server at Socket.
type Pane struct {
	Socket, ID string
	// PID is its first process, which tells it from a pane with its id on a later server.
	PID int
	// TTY is its terminal's path, and Place how a person knows it.
	TTY, Place string
	// Attached says that some client shows its session.
	Attached bool
}

// Socket returns the server that the variable TMUX names.
func Socket(variable string) string {
	fields := strings.Split(variable, ",")
	return strings.Join(fields[:max(0, len(fields)-2)], ",")
}

func run(ctx context.Context, socket string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", socket}, args...)...)
	cmd.WaitDelay = pipeGrace
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // the command has succeeded
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("tmux: %s", strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// Panes lists all of a server's.
func Panes(ctx context.Context, socket string) ([]Pane, error) {
	out, err := run(ctx, socket, "list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pane_tty} #{session_attached} #{session_name}:#{window_index}.#{pane_index}")
	return parsePanes(socket, out), err
}

func parsePanes(socket, out string) (panes []Pane) {
	for line := range strings.Lines(out) {
		if f := strings.SplitN(strings.TrimSpace(line), " ", 5); len(f) == 5 {
			pid, _ := strconv.Atoi(f[1])
			panes = append(panes, Pane{socket, f[0], pid, f[2], f[4], f[3] != "0"})
		}
	}
	return panes
}

// Select brings the pane up in its session, and reports whether a client now shows that.
// With inside, the caller runs in the same server, and its own client is taken there.
func (p Pane) Select(ctx context.Context, inside bool) (shown bool, err error) {
	if _, err := run(ctx, p.Socket, "select-window", "-t", p.ID, ";", "select-pane", "-t", p.ID); err != nil {
		return false, err
	}
	if p.Attached && !inside {
		return true, nil
	}
	_, err = run(ctx, p.Socket, "switch-client", "-t", p.ID) // fails if there is no client
	return err == nil || p.Attached, nil
}
