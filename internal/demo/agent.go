package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/hook"
)

// WorkerCommand is the hidden command that calls Work.
const WorkerCommand = "demo-worker"

// The kinds of worker.
const (
	spin = "spin"
	wait = "wait"
)

type stage struct {
	ctx        context.Context
	fail       func(error)
	emitter    *hook.Emitter
	executable string
	project    string
}

// agent behaves as a harness would for one agent.
type agent struct {
	*stage
	id    string
	calls int
	// report is its answer to a reminder.
	report meanwhile.Report
}

func (s *stage) start(e meanwhile.Event) *agent {
	a := &agent{stage: s, id: e.Agent}
	e.Kind, e.Harness, e.Project = meanwhile.KindStart, "scripted", s.project
	e.Policy = &meanwhile.Policy{CheckinAfterMs: 3000, LongToolMs: 1000}
	a.send(e)
	return a
}

func (a *agent) send(e meanwhile.Event) []meanwhile.Directive {
	if a.ctx.Err() != nil {
		return nil
	}
	e.Agent = a.id
	reply := a.emitter.Emit(a.ctx, e)
	if reply.Error != "" {
		a.fail(errors.New(reply.Error))
	}
	return reply.Directives
}

func (a *agent) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-a.ctx.Done():
	}
}

func (a *agent) think(d time.Duration) {
	a.send(meanwhile.Event{Kind: meanwhile.KindModelRequest})
	a.pause(d / 2)
	a.send(meanwhile.Event{Kind: meanwhile.KindThinking})
	a.pause(d / 2)
}

// browse makes n short calls, all different, taking turns among the tools.
func (a *agent) browse(n int, tools ...string) {
	for i := range n {
		a.think(300 * time.Millisecond)
		a.call(tools[i%len(tools)], strconv.Itoa(i), 400*time.Millisecond)
	}
}

// call makes a call and reaches the boundary after it.
func (a *agent) call(tool, digest string, d time.Duration) {
	a.during(tool, digest, func() { a.pause(d) })
	for _, directive := range a.send(meanwhile.Event{Kind: meanwhile.KindBoundary}) {
		if r := a.report; directive.Kind == meanwhile.DirectiveRemind {
			a.think(500 * time.Millisecond)
			a.send(meanwhile.Event{Kind: meanwhile.KindReport, Current: r.Current, Why: r.Why, Found: r.Found, Next: r.Next})
		}
	}
}

// process makes a call that runs a real process for the daemon to sample.
func (a *agent) process(tool, kind string, d time.Duration) {
	a.during(tool, kind, func() {
		cmd := exec.Command(a.executable, WorkerCommand, kind)
		stdin, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			a.fail(err)
			return
		}
		a.pause(d)
		stdin.Close()
		_ = cmd.Wait() // Ctrl-C reaches it too
	})
}

func (a *agent) during(tool, digest string, work func()) {
	a.calls++
	e := meanwhile.Event{Kind: meanwhile.KindToolStart, Call: strconv.Itoa(a.calls), Tool: tool, Digest: digest}
	a.send(e)
	work()
	e.Kind = meanwhile.KindToolEnd
	a.send(e)
}

// Work is a scripted agent's tool. It spins or waits until stdin closes, so
// it cannot outlive the demo.
func Work(kind string, stdin io.Reader) error {
	closed := make(chan error, 1)
	go func() {
		_, err := io.Copy(io.Discard, stdin)
		closed <- err
	}()
	switch kind {
	case wait:
		return <-closed
	case spin:
		// A quarter of a core reads as busy, and spares the fans.
		for len(closed) == 0 {
			for start := time.Now(); time.Since(start) < 25*time.Millisecond; {
				continue
			}
			time.Sleep(75 * time.Millisecond)
		}
		return <-closed
	}
	return fmt.Errorf("unknown kind of worker %q", kind)
}
