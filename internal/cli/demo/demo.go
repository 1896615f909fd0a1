// Package demo plays scripted agents through a real, temporary daemon.
package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/view/tui"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	opening = `A demo with scripted agents: no model is called. The reminders, rows and signals
come from a real daemon, with thresholds of seconds in place of minutes.
`
	closing = `
Five scripted subagents of one type, five situations:
  Run the integration suite  a necessary long check  its processes are busy
  Fetch the API schema       waiting inside a tool   no CPU, and its cause
  Fix a typo in the README   scope has drifted       41 files beside calm words
  Map config precedence      a surprise              Why and Found explain it
  Wait for the CI result     repeating work          the same call, counted

With your own agents: meanwhile run claude
`
)

// Run plays the demo until it ends, watch returns or ctx is done. watch shows
// it, between two notes on out. executable is the meanwhile program, which also
// serves as the scripted agents' tools.
func Run(ctx context.Context, executable string, out io.Writer, watch func(context.Context, tui.Options) error) error {
	dir, err := os.MkdirTemp("", "meanwhile-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	h := home.Under(dir)

	var wg sync.WaitGroup
	defer wg.Wait()
	playing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ready := make(chan struct{})
	wg.Go(func() {
		stop(daemon.Run(playing, daemon.Options{Home: h, IdleExit: daemon.IdleExit, Ready: func() { close(ready) }}))
	})
	select {
	case <-ready:
	case <-playing.Done():
	}

	fmt.Fprint(out, opening)
	client := wire.Client{Home: h}
	s := &stage{ctx: playing, fail: stop, daemon: client, emitter: relay.NewEmitter(client, nil, nil), executable: executable, project: filepath.Join(dir, "shop")}
	wg.Go(s.play)
	err = watch(playing, tui.Options{Source: client, Title: "demo: scripted agents", Brief: true, Until: over})
	switch {
	case ctx.Err() != nil:
		return nil // the user has seen enough
	case playing.Err() != nil:
		return context.Cause(playing)
	case err != nil:
		return err
	}
	fmt.Fprint(out, closing)
	return nil
}

func over(s meanwhile.Snapshot) bool {
	return slices.ContainsFunc(s.Agents, func(a meanwhile.Agent) bool { return a.ID == parentID && a.State.Ended() })
}
