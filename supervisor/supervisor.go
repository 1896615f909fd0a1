// Package supervisor is meanwhile's engine for a harness written in Go. It
// runs inside the harness's process and needs no daemon. The only files that it
// writes are the status files that an agent's policy asks for.
package supervisor

import (
	"errors"
	"os"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/clock"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/engine"
	"github.com/meanwhile/meanwhile/internal/event"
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
func (s *Supervisor) Handle(e meanwhile.Event) ([]meanwhile.Directive, error) {
	replies, err := s.engine.Handle([]event.Event{{Event: e}})
	if err != nil {
		return nil, err
	}
	if replies[0].Error != "" {
		return nil, errors.New(replies[0].Error)
	}
	return replies[0].Directives, nil
}

// Snapshot returns the live agents and the latest ended ones. The caller must
// not write through its pointers.
func (s *Supervisor) Snapshot() meanwhile.Snapshot {
	return s.engine.Snapshot(core.Filter{All: true})
}
