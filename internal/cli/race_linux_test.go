package cli_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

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
