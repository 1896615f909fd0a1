package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *store.Store {
	t.Helper()
	s, err := store.Open(filepath.Join(dir, "journal.db"))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func key(n int) engine.EventKey { return engine.EventKey{Agent: "a", EventID: fmt.Sprint(n)} }

// commit stores the nth of a series, which marks each part of the journal with n.
func commit(t testing.TB, s *store.Store, n int) {
	t.Helper()
	must(t, s.Commit(core.Changes{
		Header:  core.Header{Revision: int64(n)},
		Agents:  []*core.Agent{{ID: "a", Order: int64(n)}},
		Entries: []history.Entry{{Agent: "a", At: time.Unix(0, 0).UTC(), Kind: history.Tool, DurationMs: int64(n)}},
	}, []engine.EventKey{key(n)}))
}

// count returns how many commits of the series s holds, which must be whole and in order.
func count(t testing.TB, s *store.Store) int {
	t.Helper()
	saved, err := s.Load()
	must(t, err)
	entries, err := s.History("a", 0)
	must(t, err)
	n := len(entries)
	for i, e := range entries {
		if seen, err := s.Seen(key(i + 1)); !seen || err != nil || e.DurationMs != int64(i+1) {
			t.Fatalf("entry %d is %+v; its key is seen: %v, %v", i+1, e, seen, err)
		}
	}
	if seen, _ := s.Seen(key(n + 1)); seen || saved.Header.Revision != int64(n) || n > 0 && saved.Agents[0].Order != int64(n) {
		t.Fatalf("%d entries came with %+v; the next key is seen: %v", n, saved, seen)
	}
	return n
}

const firstBacklog = "journal.db-backlog-1"

// backlogOf returns the file that a process killed after n commits leaves.
func backlogOf(t testing.TB, n int) []byte {
	dir := t.TempDir()
	s := open(t, dir)
	for i := range n {
		commit(t, s, i+1)
	}
	data, err := os.ReadFile(filepath.Join(dir, firstBacklog))
	must(t, err)
	return data
}

func TestKeysAreSeenBeforeAndAfterAFold(t *testing.T) {
	s := open(t, t.TempDir())
	for n := 1; n <= 120; n++ {
		before, _ := s.Seen(key(n))
		commit(t, s, n)
		if after, err := s.Seen(key(n)); before || !after || err != nil {
			t.Fatalf("key %d is seen before its commit: %v, and after: %v, %v", n, before, after, err)
		}
	}
	if n := count(t, s); n != 120 {
		t.Errorf("%d commits were kept", n)
	}
}

func TestABacklogCountsOnceEvenIfItOutlivesItsFold(t *testing.T) {
	dir, backlog := t.TempDir(), backlogOf(t, 3)
	for range 2 {
		must(t, os.WriteFile(filepath.Join(dir, firstBacklog), backlog, 0o600))
		s := open(t, dir)
		n := count(t, s)
		must(t, s.Close())
		if left, _ := os.ReadDir(dir); n != 3 || len(left) != 1 {
			t.Fatalf("%d commits were kept, in %v", n, left)
		}
	}
}

// FuzzTornBacklog cuts a backlog short and puts anything in place of the rest.
func FuzzTornBacklog(f *testing.F) {
	backlog, first := backlogOf(f, 3), len(backlogOf(f, 1))
	for _, cut := range []int{0, 3, first - 1, first, first + 9, len(backlog)} {
		f.Add(uint16(cut), []byte{})
		f.Add(uint16(cut), make([]byte, 2*first))
	}
	f.Add(uint16(first), []byte("\x07\xff\xff\xff and garbage"))
	f.Fuzz(func(t *testing.T, cut uint16, rest []byte) {
		kept, dir := min(int(cut), len(backlog)), t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, firstBacklog), append(backlog[:kept:kept], rest...), 0o600))
		s := open(t, dir)
		n := count(t, s)
		commit(t, s, n+1)
		if n < kept/first || count(t, s) != n+1 {
			t.Errorf("%d commits came of %d bytes, at %d each", n, kept, first)
		}
	})
}

func TestABacklogThatTwoProcessesHoldIsFoldedOnce(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	commit(t, first, 1)
	second := open(t, dir)
	commit(t, second, 2)
	must(t, second.Fold())
	must(t, first.Fold())
	if n := count(t, second); n != 2 {
		t.Errorf("%d commits", n)
	}
}
