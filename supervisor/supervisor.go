// Package supervisor is meanwhile's engine for a harness written in Go. It
// runs inside the harness's process and needs no daemon. The only files that it
// writes are the status files that an agent's policy asks for.
package supervisor

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/clock"
)

// Supervisor follows a harness's agents. It is safe for concurrent use and
// starts no goroutine, so it needs no closing.
type Supervisor struct{ engine *engine.Engine }

// New returns a Supervisor that scrubs the values of this process's
// environment variables, among other secrets, from what agents say.
func New() *Supervisor {
	anchor := clock.Resume(clock.Anchor{}, 0)
	return &Supervisor{engine.New(engine.Options{
		Machine: core.New(anchor.Now(), "", "", core.Header{}, nil),
		Now:     anchor.Now,
		Journal: &engine.Memory{},
		Environ: os.Environ(),
	})}
}

// Handle takes one event and returns what to pass on to its agent. An error
// says why the event was refused; the agent should go on regardless.
// A main agent that names no project works in the current folder.
func (s *Supervisor) Handle(e meanwhile.Event) ([]meanwhile.Directive, error) {
	if e.Project != "" || e.Kind == meanwhile.KindStart && e.Parent == "" {
		e.Project, _ = filepath.Abs(e.Project) // without one, there is only no status file
	}
	replies, err := s.engine.Handle([]event.Event{{Event: e}})
	if err != nil {
		return nil, err
	}
	if replies[0].Error != "" {
		return nil, errors.New(replies[0].Error)
	}
	return replies[0].Directives, nil
}

// Command queues a person's command for the agent's next boundary. text is
// for a steer: a Supervisor makes no asides, so it refuses a question. An error
// says why the command is refused.
func (s *Supervisor) Command(agent string, kind meanwhile.CommandKind, text string) error {
	_, err := s.engine.Command(agent, time.Time{}, kind, text, "")
	return err
}

// Snapshot returns the live agents and the latest ended ones. The caller must
// not write through its pointers.
func (s *Supervisor) Snapshot() meanwhile.Snapshot {
	return s.engine.Snapshot(core.Filter{All: true})
}
