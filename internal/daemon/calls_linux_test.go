package daemon_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// caller plays a harness that gives each command a session, an output file and, unless byText, a variable.
type caller struct {
	*fixture
	shell  harness
	dir    string
	detail meanwhile.Detail
	byText bool
}

func newCaller(t *testing.T) *caller {
	dir := t.TempDir()
	f := newFixture(t)
	f.start(time.Hour)
	c := &caller{fixture: f, shell: f.harness(), dir: dir}
	t.Cleanup(func() {
		for _, root := range proc.Descendants(c.shell.pid) {
			for _, p := range proc.Session(root.PID, root.Start) {
				f.must(proc.End(p.PID, p.Start, true))
			}
		}
	})
	return c
}

func (c *caller) tell(e event.Event) {
	c.Helper()
	e.PID, e.Policy = c.shell.pid, &meanwhile.Policy{LongToolMs: 1000, Detail: c.detail}
	_, err := c.Send(c.ctx, []event.Event{e})
	c.must(err)
}

// call runs a command, which may have no single quote. The call's id is also what it is about.
func (c *caller) call(agent, id, command string) {
	c.Helper()
	e := event.New(agent, meanwhile.KindToolStart)
	e.Call, e.About, e.Tool, e.Digest = id, id, "Bash", id
	e.Tie = &event.Tie{Shape: event.Shape{Variable: "CALL"}, Marks: event.NewMarks(c.Home.Digester(), id, "", nil), OutputFile: true}
	if c.byText {
		e.Tie = &event.Tie{Shape: event.Shape{Before: " -c ", After: "; exit"}, Marks: event.NewMarks(c.Home.Digester(), "", command, nil)}
	}
	c.tell(e)
	fmt.Fprintf(c.shell, "cd %s; CALL=%s setsid sh -c '%s; exit' >%[2]s.out 2>&1 &\n", c.dir, id, command)
}

// signal waits for a call's signal to meet the condition.
func (c *caller) signal(id string, condition func(meanwhile.Signal) bool) meanwhile.Signal {
	c.Helper()
	for q := (wire.Query{}); ; {
		snapshot, err := c.Snapshot(c.ctx, q)
		c.must(err)
		q.After = &snapshot.Revision
		for _, a := range snapshot.Agents {
			if i := slices.IndexFunc(a.Signals, func(s meanwhile.Signal) bool { return s.About == id && condition(s) }); i >= 0 {
				return a.Signals[i]
			}
		}
	}
}

func (c *caller) cause(id string, want meanwhile.Cause) meanwhile.Signal {
	c.Helper()
	return c.signal(id, func(s meanwhile.Signal) bool { return s.Cause == want })
}

func (c *caller) wantRefusal(err error, reason string) {
	c.Helper()
	if !errors.Is(err, wire.ErrRefused) || !strings.Contains(err.Error(), reason) {
		c.Errorf("got %v, want a refusal that says %q", err, reason)
	}
}

func TestALockNamesTheAgentThatHoldsIt(t *testing.T) {
	c := newCaller(t)
	c.call("holder", "hold", "flock lock sleep 1000")
	c.cause("hold", meanwhile.CauseSleep)
	// Under another harness, as in a second session.
	first := c.shell
	c.shell = c.harness()
	c.call("waiter", "wait", "flock lock true")
	c.shell = first
	if s := c.cause("wait", meanwhile.CauseLock); s.With != "holder" || s.WithLabel == "" {
		t.Errorf("the signal is %+v", s)
	}
}

func TestAServerThatNobodyWaitsForIsNoIncident(t *testing.T) {
	c := newCaller(t)
	c.call("main", "serve", "sleep 1000")
	end := event.New("main", meanwhile.KindToolEnd)
	end.Call, end.Leaves = "serve", "job"
	c.tell(end)
	c.tell(event.New("main", meanwhile.KindIdle))
	if s := c.cause("serve", meanwhile.CauseSleep); s.Process != meanwhile.ProcessIdle {
		t.Errorf("the signal is %+v", s)
	}
	thread, err := c.Thread(c.ctx, "main")
	c.must(err)
	for _, e := range thread.History {
		if e.Signal != nil && e.Signal.Process != meanwhile.ProcessUnknown {
			t.Errorf("history has %+v", e.Signal)
		}
	}
}

func TestTheLastLineIsScrubbedAndOnlyLive(t *testing.T) {
	const secret = "plum-orchard-lantern"
	c := newCaller(t)
	fmt.Fprintln(c.shell, "export DEPLOY_TOKEN="+secret)
	const command = `printf "first\n10%%\rPLANTED $DEPLOY_TOKEN\n"; sleep 1000`
	c.call("standard", "hidden", command)
	c.detail = meanwhile.DetailFull
	c.call("full", "shown", command)
	read := func(s meanwhile.Signal) bool { return !s.OutputAt.IsZero() && s.Process == meanwhile.ProcessInactive }
	if line := c.signal("shown", read).LastLine; !strings.HasPrefix(line, "PLANTED ") || strings.Contains(line, secret) {
		t.Errorf("the last line is %q", line)
	}
	if line := c.signal("hidden", read).LastLine; line != "" {
		t.Errorf("at the standard level the last line is %q", line)
	}
	c.tell(event.New("full", meanwhile.KindEnd))
	c.must(filepath.WalkDir(c.Home.State, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "PLANTED") {
			t.Errorf("%s has the line", path)
		}
		return nil
	}))
}

func TestTheLastLineIsScrubbedByTheNameBeforeIt(t *testing.T) {
	c := newCaller(t)
	c.detail = meanwhile.DetailFull
	c.call("full", "shown", `printf "ok\npassword:\nhunter2hunter2\n"; sleep 1000`)
	read := func(s meanwhile.Signal) bool { return s.LastLine != "" }
	if line := c.signal("shown", read).LastLine; line != "password: [redacted]" {
		t.Errorf("the last line is %q", line)
	}
}

func TestStoppingACallEndsAllOfItAndNoOther(t *testing.T) {
	c := newCaller(t)
	c.byText = true
	c.call("a", "spin", "while :; do :; done")
	c.call("a", "hang", `trap "" TERM; (sleep 1000 &); sleep 1001; touch went-on`)
	c.cause("hang", meanwhile.CauseSleep)
	hung, err := c.CallToStop(c.ctx, "a")
	c.must(err)
	if hung.About != "hang" || len(hung.Processes) != 3 {
		t.Fatalf("the preview is %+v", hung)
	}

	stale := hung
	stale.Processes = []wire.CallProcess{{PID: hung.Processes[0].PID, Start: 1}}
	c.wantRefusal(c.StopCall(c.ctx, "a", stale), "nothing was ended")
	c.must(c.StopCall(c.ctx, "a", hung))
	for _, p := range hung.Processes {
		if proc.Alive(p.PID, p.Start) {
			t.Errorf("%+v is left", p)
		}
	}
	if _, err := os.Stat(filepath.Join(c.dir, "went-on")); err == nil {
		t.Error("the shell went on to its next command")
	}
	if left := proc.Descendants(c.shell.pid); len(left) != 1 {
		t.Errorf("the harness is left with %+v", left)
	}

	end := event.New("a", meanwhile.KindToolEnd)
	end.Call = "hang"
	c.tell(end)
	c.wantRefusal(c.StopCall(c.ctx, "a", hung), "over")
}

func TestACallIsNotStoppedInDoubt(t *testing.T) {
	c := newCaller(t)
	c.byText = true
	c.call("one", "x", "sleep 1000")
	c.call("two", "y", "sleep 1000")
	c.tell(event.Event{Event: meanwhile.Event{Agent: "untied", Kind: meanwhile.KindToolStart, Tool: "Read"}})
	c.tell(event.New("resting", meanwhile.KindStart))
	c.call("three", "z", "sleep 1001")
	c.cause("z", meanwhile.CauseSleep)
	for agent, reason := range map[string]string{"one": "the same command", "untied": "nothing ties", "resting": "not running a command"} {
		_, err := c.CallToStop(c.ctx, agent)
		c.wantRefusal(err, reason)
	}
	if s := c.signal("x", func(meanwhile.Signal) bool { return true }); s.Process != meanwhile.ProcessUnknown {
		t.Errorf("one of two equal commands reads %+v", s)
	}
}
