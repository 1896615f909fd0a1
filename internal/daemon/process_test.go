//go:build unix

package daemon_test

import (
	"os"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

const otherBoot = "4026531836-00000000"

func startIn(id proc.ID) []event.Event {
	e := event.New("a", meanwhile.KindStart)
	e.PID, e.PIDStart, e.PIDSpace = id.PID, id.Start, string(id.Space)
	return []event.Event{e}
}

// The pid is this test's, so that some process always has it.
func TestAStoredPIDIsCheckedWithItsBootAndStart(t *testing.T) {
	self := proc.IDOf(os.Getpid())
	for name, c := range map[string]struct {
		id   proc.ID
		want meanwhile.State
	}{
		"the same process":       {self, meanwhile.StateRunning},
		"as 0.1.0 stored it":     {proc.ID{PID: self.PID, Start: self.Start}, meanwhile.StateRunning},
		"a reused pid":           {proc.ID{PID: self.PID, Start: self.Start - 1, Space: self.Space}, meanwhile.StateLost},
		"from before the reboot": {proc.ID{PID: self.PID, Start: self.Start, Space: otherBoot}, meanwhile.StateLost},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.must(spool.Put(f.Home.Spool(), startIn(c.id)))
			f.start(time.Hour)
			if a := f.agent(); a.State != c.want {
				t.Errorf("it is %s", a.State)
			}
		})
	}
}

func TestAPIDOfAnotherKernelIsNotDead(t *testing.T) {
	f := newFixture(t)
	wait := f.start(time.Hour)
	_, err := f.Send(f.ctx, startIn(proc.ID{PID: 7, Start: 1, Space: otherBoot}))
	f.must(err)
	f.must(f.Stop(f.ctx))
	wait()
	f.start(time.Hour) // which checks every process before it answers
	if a := f.agent(); a.State != meanwhile.StateRunning {
		t.Errorf("it is %s", a.State)
	}
}

func TestOnlyTheFilesOfAProcessThatHasGoneAreSwept(t *testing.T) {
	f := newFixture(t)
	ended := f.harness()
	ended.end()
	files := map[string]bool{f.Home.Session(os.Getpid(), "file"): true, f.Home.Session(0, "file"): true, f.Home.Session(ended.pid, "file"): false}
	for path := range files {
		f.must(home.WriteFile(path, nil))
	}
	f.start(time.Hour)
	for path, kept := range files {
		if _, err := os.Stat(path); (err == nil) != kept {
			t.Errorf("%s: %v", path, err)
		}
	}
}
