package store_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
)

func commitAgent(s *store.Store, a *core.Agent) error {
	return s.Commit(core.Changes{Agents: []*core.Agent{a}}, nil)
}

// wantAfterKill checks what the next process finds in dir's backlog, and returns the size of that.
func wantAfterKill(t *testing.T, dir string, want *core.Agent) int {
	t.Helper()
	backlog, err := os.ReadFile(filepath.Join(dir, firstBacklog))
	must(t, err)
	next := t.TempDir()
	must(t, os.WriteFile(filepath.Join(next, firstBacklog), backlog, 0o600))
	saved, err := open(t, next).Load()
	must(t, err)
	got, _ := json.Marshal(saved.Agents)
	if wanted, _ := json.Marshal([]*core.Agent{want}); string(got) != string(wanted) {
		t.Errorf("got %s, want %s", got, wanted)
	}
	return len(backlog)
}

func TestACommitWritesWhatHasChangedOfAnAgent(t *testing.T) {
	dir, a := t.TempDir(), &core.Agent{ID: "a"}
	s := open(t, dir)
	change := func(file int, at int64) {
		c := &a.Changes
		i, _ := slices.BinarySearch(c.Files, fmt.Sprint("file", file))
		c.Files, c.ChangedAt = slices.Insert(c.Files, i, fmt.Sprint("file", file)), slices.Insert(c.ChangedAt, i, at)
	}
	for n := range 900 {
		change(n*7919, 1)
	}
	must(t, commitAgent(s, a))
	whole := wantAfterKill(t, dir, a)
	const commits = 100
	for n := range int64(commits) {
		a.Label, a.OutputTokens = fmt.Sprint("Task\t", n), n*n
		change(int(n)*104729, 2)
		must(t, commitAgent(s, a))
	}
	if each := (wantAfterKill(t, dir, a) - whole) / commits; each > whole/30 {
		t.Errorf("a commit takes %d bytes, and the whole agent %d", each, whole)
	}
}

func TestACommitThatFailedIsNoBaseForTheNext(t *testing.T) {
	dir, a, unwritable := t.TempDir(), &core.Agent{ID: "a"}, &core.Agent{ID: "b"}
	s := open(t, dir)
	must(t, commitAgent(s, a))
	a.Label, unwritable.CostUSD = "A label that is long enough to be copied", math.NaN()
	if s.Commit(core.Changes{Agents: []*core.Agent{a, unwritable}}, nil) == nil {
		t.Fatal("it did not fail")
	}
	must(t, commitAgent(s, a))
	wantAfterKill(t, dir, a)
}

func TestAFoldIsAskedForOnlyWhileCommitsWait(t *testing.T) {
	s := open(t, t.TempDir())
	want := func(unfolded, urgent int) {
		t.Helper()
		if len(s.Unfolded()) != unfolded || len(s.Urgent()) != urgent {
			t.Fatalf("unfolded: %d, urgent: %d", len(s.Unfolded()), len(s.Urgent()))
		}
	}
	want(0, 0)
	commit(t, s, 1)
	want(1, 0)
	must(t, commitAgent(s, &core.Agent{ID: "long", Label: strings.Repeat("x", 1<<20)}))
	want(1, 1)
	must(t, s.Fold())
	want(0, 0)
}
