//go:build unix

package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/statusfile"
)

// project is a folder whose agents are all named coder.
type project struct {
	*testing.T
	root string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir()}
	if err := os.MkdirAll(p.files(), 0o700); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) files() string {
	return filepath.Join(p.root, ".claude", "specs", "pay", "agent-status")
}

func (p project) lock() *flock.Flock {
	lock := flock.New(p.files(), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		p.Fatal(err)
	}
	return lock
}

func (p project) event(agent string, kind meanwhile.Kind, late bool) []event.Event {
	e := event.New(agent, kind)
	e.Name, e.Project, e.Late = "coder", p.root, late
	e.Policy = &meanwhile.Policy{Steps: meanwhile.StepsOn, Feature: "pay"}
	return []event.Event{e}
}

func (p project) want(file string, want statusfile.Status) {
	p.Helper()
	var got statusfile.Status
	if f, err := statusfile.Read(filepath.Join(p.files(), file)); err == nil {
		got = f.State().Status
	}
	if got != want {
		p.Errorf("%s is %q, want %q", file, got, want)
	}
}

// Time stands still in these tests until the lock is opened, so nothing outwaits it.
func TestALockedProjectHoldsUpNoOthersEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, locked, free := newFixture(), newProject(t), newProject(t)
		lock := locked.lock()
		var wg sync.WaitGroup
		for _, kind := range []meanwhile.Kind{meanwhile.KindStart, meanwhile.KindEnd} {
			wg.Go(func() { _, _ = f.Handle(locked.event("held", kind, false)) })
			synctest.Wait()
		}
		wg.Go(func() { _, _ = f.Handle(free.event("free", meanwhile.KindStart, false)) })
		synctest.Wait()
		free.want("coder.md", statusfile.InProgress)
		locked.want("coder.md", "")

		lock.Close()
		wg.Wait()
		locked.want("coder.md", statusfile.Done)
	})
}

func TestRoundsWriteEightProjectsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, due := newFixture(), make(chan struct{})
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() { f.KeepWhen(ctx, due) })
		round := func(p project) {
			_, _ = f.Handle(p.event(p.root, meanwhile.KindStart, true))
			due <- struct{}{}
			synctest.Wait()
		}
		var locks []*flock.Flock
		hold := func() {
			p := newProject(t)
			locks = append(locks, p.lock())
			round(p)
		}
		for range 7 {
			hold()
		}
		eighth, ninth := newProject(t), newProject(t)
		round(eighth)
		eighth.want("coder.md", statusfile.InProgress)
		hold()
		round(ninth)
		ninth.want("coder.md", "")

		for _, lock := range locks {
			lock.Close()
		}
		f.Keep()
		ninth.want("coder.md", statusfile.InProgress)
		cancel()
		wg.Wait()
	})
}

func TestRacingAgentsInAProjectsFoldersGetAFileEach(t *testing.T) {
	f, p := newFixture(), newProject(t)
	const agents = 12
	var wg sync.WaitGroup
	for i := range agents {
		start := p.event(fmt.Sprint(i), meanwhile.KindStart, false)
		start[0].Project = filepath.Join(p.root, fmt.Sprint("package", i))
		wg.Go(func() { _, _ = f.Handle(start) })
	}
	wg.Wait()
	if files, _ := os.ReadDir(p.files()); len(files) != agents {
		t.Errorf("%d agents share %d files", agents, len(files))
	}
}
