//go:build unix

package daemon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// fixture is a Home in which daemons run inside the test's process.
type fixture struct {
	*testing.T
	wire.Client
	ctx context.Context // ends only in a test that has hung
}

func newFixture(t *testing.T, folders ...string) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	return &fixture{t, wire.Client{Home: home.Under(filepath.Join(t.TempDir(), filepath.Join(folders...)))}, ctx}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// start returns once the daemon listens, with a function that waits for its exit.
func (f *fixture) start(idle time.Duration) (wait func()) {
	f.Helper()
	return f.startWith(daemon.Options{IdleExit: idle})
}

func (f *fixture) startWith(o daemon.Options) (wait func()) {
	f.Helper()
	ctx, cancel := context.WithCancel(f.ctx)
	ready, exited := make(chan struct{}), make(chan error, 1)
	o.Home, o.Ready = f.Home, func() { close(ready) }
	go func() { exited <- daemon.Run(ctx, o) }()
	select {
	case <-ready:
	case err := <-exited:
		cancel()
		f.Fatalf("the daemon did not start: %v", err)
	}
	wait = sync.OnceFunc(func() { f.must(errors.Join(<-exited, f.ctx.Err())) })
	f.Cleanup(func() { cancel(); wait() })
	return wait
}

func (f *fixture) send(e meanwhile.Event) []meanwhile.Directive {
	f.Helper()
	replies, err := f.Send(f.ctx, []event.Event{{Event: e}})
	f.must(err)
	if replies[0].Error != "" {
		f.Fatal(replies[0].Error)
	}
	return replies[0].Directives
}

// await follows the revisions until the only agent meets the condition.
func (f *fixture) await(condition func(meanwhile.Agent) bool) meanwhile.Agent {
	f.Helper()
	for q := (wire.Query{All: true}); ; {
		s, err := f.Snapshot(f.ctx, q)
		f.must(err)
		q.After = &s.Revision
		if len(s.Agents) == 1 && condition(s.Agents[0]) {
			return s.Agents[0]
		}
	}
}

func (f *fixture) agent() meanwhile.Agent {
	f.Helper()
	return f.await(func(meanwhile.Agent) bool { return true })
}

// harness is a shell, which runs what is written to it.
type harness struct {
	io.Writer
	pid int
	end func()
}

func (f *fixture) harness() harness {
	cmd := exec.Command("/bin/sh")
	stdin, err := cmd.StdinPipe()
	f.must(err)
	f.must(cmd.Start())
	end := sync.OnceFunc(func() { stdin.Close(); _ = cmd.Wait() })
	f.Cleanup(end)
	return harness{stdin, cmd.Process.Pid, end}
}

func TestAnAgentIsLostWithItsProcess(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	h := f.harness()
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart, PID: h.pid})
	h.end()
	if a := f.await(func(a meanwhile.Agent) bool { return a.State.Ended() }); a.State != meanwhile.StateLost {
		t.Errorf("it is %s", a.State)
	}
}

func TestARestartShowsNoGhost(t *testing.T) {
	for want, spooled := range map[meanwhile.State][]event.Event{
		meanwhile.StateLost: nil,
		meanwhile.StateDone: {event.New("a", meanwhile.KindEnd)},
	} {
		t.Run(string(want), func(t *testing.T) {
			f := newFixture(t)
			f.start(time.Hour)
			h := f.harness()
			f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart, PID: h.pid})
			f.must(f.Stop(f.ctx))
			f.must(spool.Put(f.Home.Spool(), spooled))
			h.end()
			f.start(time.Hour)
			if a := f.agent(); a.State != want {
				t.Errorf("it is %s", a.State)
			}
		})
	}
}

func TestAWaitingProcessReadsInactive(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	h := f.harness()
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindToolStart, Tool: "Bash", PID: h.pid, Policy: &meanwhile.Policy{LongToolMs: 1000}})
	fmt.Fprintln(h, "cat")
	a := f.await(func(a meanwhile.Agent) bool {
		return len(a.Signals) > 0 && a.Signals[0].Process != meanwhile.ProcessUnknown
	})
	if s := a.Signals[0]; s.Process != meanwhile.ProcessInactive || strings.Join(s.Programs, " ") != "cat" {
		t.Errorf("the signal is %+v", s)
	}
}

func TestAnUndeliveredReminderIsTakenBack(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart, Parent: "p", Policy: &meanwhile.Policy{CheckinAfterMs: 1000}})
	f.await(func(a meanwhile.Agent) bool { return a.Checkin.State == meanwhile.CheckinDue })
	boundary := meanwhile.Event{Agent: "a", Kind: meanwhile.KindBoundary, EventID: "b1"}
	if first, repeat := f.send(boundary), f.send(boundary); len(first) != 1 || len(repeat) != 0 {
		t.Fatalf("the boundary brought %v and its repeat %v", first, repeat)
	}
	// A hook that has stopped waiting spools what it sent. At first, that is
	// only a second installation of the one that got the reminder.
	f.must(spool.Put(f.Home.Spool(), []event.Event{{Event: boundary, Copy: 2}}))
	if c := f.agent().Checkin; c.State != meanwhile.CheckinAsked {
		t.Errorf("after another copy the check-in is %+v", c)
	}
	f.must(spool.Put(f.Home.Spool(), []event.Event{{Event: boundary}}))
	if c := f.agent().Checkin; c.State != meanwhile.CheckinDue || c.AskedCount != 0 {
		t.Errorf("the check-in is %+v", c)
	}
}

func TestItExitsWhenIdle(t *testing.T) {
	f := newFixture(t)
	f.start(100 * time.Millisecond)()
	if _, err := f.Status(f.ctx); !errors.Is(err, wire.ErrNotRunning) {
		t.Errorf("got %v", err)
	}
}

func TestALiveAgentKeepsItRunning(t *testing.T) {
	f := newFixture(t)
	start := meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart}
	h := f.harness()
	start.PID = h.pid
	f.must(spool.Put(f.Home.Spool(), []event.Event{{Event: start}}))
	wait := f.start(100 * time.Millisecond)
	// The agent outlives the idle time, so only a daemon that stayed for it sees it go.
	defer time.AfterFunc(1500*time.Millisecond, h.end).Stop()
	wait()
	exitedAt := time.Now()
	h.end()
	f.start(time.Hour)
	if a := f.agent(); a.State != meanwhile.StateLost || a.EndedAt.After(exitedAt) {
		t.Errorf("it exited at %v, leaving %+v", exitedAt, a)
	}
}

func TestOnlyTheHolderOfTheLockReplacesTheSocket(t *testing.T) {
	f := newFixture(t, strings.Repeat("long", 30))
	socket, err := f.Home.Socket()
	f.must(err)
	f.must(home.WriteFile(socket, []byte("stale")))
	f.start(time.Hour)
	if err := daemon.Run(f.ctx, daemon.Options{Home: f.Home}); !errors.Is(err, daemon.ErrRunning) {
		t.Errorf("a second daemon: %v", err)
	}
	_, err = f.Status(f.ctx)
	f.must(err)
	for path, want := range map[string]os.FileMode{socket: 0o600, filepath.Dir(socket): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}
