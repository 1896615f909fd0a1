// Package jump takes the user to a session's terminal.
package jump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/system/tmux"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Jumper jumps for the user of one terminal.
type Jumper struct {
	Daemon wire.Client
	// TMUX is that variable, and Command the setting jump.command.
	TMUX, Command string
}

// To goes to the session of the agent that ref matches or, without one, to the
// session that most needs the user. It returns the session, and a hint if it is not on a screen yet.
func (j Jumper) To(ctx context.Context, ref string) (session meanwhile.Agent, hint string, err error) {
	snapshot, err := j.Daemon.Snapshot(ctx, wire.Query{All: true})
	if err != nil {
		return session, "", err
	}
	session, err = choose(ref, snapshot.Agents)
	if err != nil {
		return session, "", err
	}
	hint, err = j.show(ctx, session)
	if err == nil && !session.YourTurnSince.IsZero() {
		_, _ = j.Daemon.Dismiss(ctx, wire.Exactly(session.ID)) // it may have been prompted since
	}
	return session, hint, err
}

func choose(ref string, agents []meanwhile.Agent) (meanwhile.Agent, error) {
	if ref == "" {
		waiting := slices.DeleteFunc(slices.Clone(agents), func(a meanwhile.Agent) bool { return a.Input == nil && a.YourTurnSince.IsZero() })
		if len(waiting) == 0 {
			return meanwhile.Agent{}, errors.New("no session needs you")
		}
		return sessionOf(slices.MinFunc(waiting, sooner), agents), nil
	}
	// An interrupt or a failure ends a session's run, and leaves it at its prompt.
	var sessions []meanwhile.Agent
	for _, ended := range []bool{false, true} {
		candidates := slices.DeleteFunc(slices.Clone(agents), func(a meanwhile.Agent) bool { return !ended && a.State.Ended() && a.YourTurnSince.IsZero() })
		matches := wire.Match(ref, candidates)
		for _, a := range matches {
			if s := sessionOf(a, agents); !slices.ContainsFunc(sessions, func(other meanwhile.Agent) bool { return other.ID == s.ID }) {
				sessions = append(sessions, s)
			}
		}
		switch {
		case len(sessions) == 1:
			return sessions[0], nil
		case len(sessions) > 1:
			return meanwhile.Agent{}, wire.Ambiguous(ref, matches)
		}
	}
	id, _ := wire.Exact(ref)
	return meanwhile.Agent{}, fmt.Errorf("no agent matches %q; `meanwhile status` lists them", id)
}

// sooner puts a question first, then a failure, and among equals the one that has waited longest.
func sooner(a, b meanwhile.Agent) int {
	rank := func(a meanwhile.Agent) (int, int64) {
		switch {
		case a.Input != nil:
			return 0, a.Input.Since.UnixMilli()
		case a.State == meanwhile.StateFailed:
			return 1, a.YourTurnSince.UnixMilli()
		}
		return 2, a.YourTurnSince.UnixMilli()
	}
	x, xSince := rank(a)
	y, ySince := rank(b)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(xSince, ySince))
}

func sessionOf(a meanwhile.Agent, agents []meanwhile.Agent) meanwhile.Agent {
	for a.Parent != "" {
		i := slices.IndexFunc(agents, func(p meanwhile.Agent) bool { return p.ID == a.Parent })
		if i < 0 {
			break
		}
		a = agents[i]
	}
	return a
}

func (j Jumper) show(ctx context.Context, a meanwhile.Agent) (hint string, err error) {
	t := *cmp.Or(a.Terminal, &meanwhile.Terminal{})
	if t.Pane != "" {
		panes, _ := tmux.Panes(ctx, t.Socket) // without the server there is no pane
		// The harness may have left a pane that is still there.
		if i := slices.IndexFunc(panes, func(p tmux.Pane) bool { return p.ID == t.Pane && p.PID == t.PanePID && proc.RunsOn(t.PID, p.TTY) }); i >= 0 {
			shown, err := panes[i].Select(ctx, tmux.Socket(j.TMUX) == t.Socket)
			if err == nil && !shown {
				hint = fmt.Sprintf("No terminal shows its tmux server; attach with: tmux -S %q attach -t %s", t.Socket, t.Pane)
			}
			return hint, err
		}
	}
	argv, err := shlex.Split(j.Command)
	if err != nil {
		return "", fmt.Errorf("jump.command: %w", err)
	}
	if len(argv) == 0 || t.PID == 0 || !proc.Alive(t.PID, 0) {
		return "", fmt.Errorf("that session is in no tmux pane that can be found; it is %s. The setting jump.command can name a program that goes there", whereabouts(a, t))
	}
	// Each word is one argument, whatever is put into it: no shell reads them.
	values := strings.NewReplacer("{pid}", strconv.Itoa(t.PID), "{id}", a.ID, "{project}", a.Project, "{label}", a.Label)
	for i := 1; i < len(argv); i++ {
		argv[i] = values.Replace(argv[i])
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("jump.command: %w", err)
	}
	return "", nil
}

func whereabouts(a meanwhile.Agent, t meanwhile.Terminal) string {
	text := cmp.Or(a.Harness, "a program")
	if t.PID != 0 {
		text += fmt.Sprintf(" (pid %d)", t.PID)
	}
	if a.Project != "" {
		text += " in " + a.Project
	}
	return text
}
