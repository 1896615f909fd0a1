package cli_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// newRacingInstance is for a test in which several clients start daemons. It runs
// alone and adopts what they detach, so that it can count the daemons and outlast
// those that lose the race, which would otherwise take over once the winner is stopped.
func newRacingInstance(t *testing.T) *instance {
	in := newSerialInstance(t)
	in.must(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	t.Cleanup(func() {
		if !eventually(func() bool { return len(proc.Descendants(os.Getpid())) == 1 }) {
			t.Errorf("want one daemon, got %+v", proc.Descendants(os.Getpid()))
		}
		in.must(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0))
	})
	return in
}

func TestManyFirstHooksShareOneDaemonAndLoseNothing(t *testing.T) {
	in := newRacingInstance(t)
	const hooks = 50
	var wg sync.WaitGroup
	for i := range hooks {
		wg.Go(func() {
			if out := in.hook(fmt.Sprint("kid", i), "SubagentStart"); out != "" {
				t.Errorf("a hook printed %q", out)
			}
		})
	}
	wg.Wait()
	if agents := in.agents(); len(agents) != hooks {
		t.Errorf("%d of %d agents arrived", len(agents), hooks)
	}
}

func TestAHookReplacesAnOlderDaemonAndLosesNothing(t *testing.T) {
	in := newRacingInstance(t)
	exited := in.runDaemonAs("0.0.1")
	out := in.hook("first", "SubagentStart") + in.hook("second", "SubagentStart")
	if !eventually(func() bool { return in.daemonRelease() == buildinfo.Release }) {
		t.Fatalf("the daemon is of release %q", in.daemonRelease())
	}
	<-exited
	if agents := in.agents(); out != "" || len(agents) != 2 {
		t.Errorf("the hooks printed %q, and left %v", out, agents)
	}
}
