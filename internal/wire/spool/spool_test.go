package spool_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

func put(t *testing.T, dir string, agents ...string) {
	t.Helper()
	for _, agent := range agents {
		if err := spool.Put(dir, []event.Event{event.New(agent, meanwhile.KindBoundary)}); err != nil {
			t.Fatal(err)
		}
	}
}

func plant(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func drain(t *testing.T, dir string) (agents []string, err error) {
	err = spool.Drain(dir, func(events []event.Event) error {
		for _, e := range events {
			agents = append(agents, e.Agent)
			if !e.Late {
				t.Errorf("the event of %s could bring a directive", e.Agent)
			}
		}
		return nil
	})
	return agents, err
}

func TestEventsStayUntilTheyAreCommitted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "spool")
	put(t, dir, "c", "a", "b")
	full := errors.New("disk full")
	if err := spool.Drain(dir, func([]event.Event) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	if got, err := drain(t, dir); err != nil || !slices.Equal(got, []string{"c", "a", "b"}) || spool.Len(dir) != 0 {
		t.Errorf("got %v, %v, with %d files left", got, err, spool.Len(dir))
	}
}

func TestABrokenFileCostsOnlyItself(t *testing.T) {
	dir := t.TempDir()
	plant(t, dir, "0-broken.json", `[{"agent":`)
	plant(t, dir, home.TempPrefix+"1", `[{"agent":"unfinished"}]`)
	put(t, dir, "a")
	if got, err := drain(t, dir); err == nil || !slices.Equal(got, []string{"a"}) || spool.Len(dir) != 0 {
		t.Errorf("got %v, %v, with %d files left", got, err, spool.Len(dir))
	}
}

func TestTheOldestFileMakesRoom(t *testing.T) {
	dir := t.TempDir()
	for i := range spool.MaxFiles {
		plant(t, dir, fmt.Sprintf("%020d.json", i), fmt.Sprintf(`[{"agent":"%d"}]`, i))
	}
	put(t, dir, "newest")
	got, err := drain(t, dir)
	if err != nil || len(got) != spool.MaxFiles || got[0] != "1" || got[len(got)-1] != "newest" {
		t.Errorf("got %d events, %v", len(got), err)
	}
}

func TestNewsOfOutputIsNotSpooled(t *testing.T) {
	dir := t.TempDir()
	if err := spool.Put(dir, []event.Event{event.New("a", event.KindOutput)}); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(dir); len(files) != 0 {
		t.Errorf("the spool holds %v", files)
	}
}

func TestTheSpoolKeepsToTheLimitsOfARequest(t *testing.T) {
	dir := t.TempDir()
	if err := spool.Put(dir, make([]event.Event, event.MaxBatch+1)); !errors.Is(err, event.ErrBatch) || spool.Len(dir) != 0 {
		t.Errorf("Put: %v", err)
	}
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	plant(t, dir, "1", list(event.MaxBatch))
	plant(t, dir, "2", list(2*event.MaxBatch+1))
	plant(t, dir, "3", `[{"steps":`+list(event.MaxValues)+`}]`)
	plant(t, dir, "4", list(1)+strings.Repeat(" ", event.MaxBatchSize))
	plant(t, dir, "5", list(1))
	var commits []int
	err := spool.Drain(dir, func(events []event.Event) error {
		commits = append(commits, len(events))
		return nil
	})
	if !slices.Equal(commits, []int{event.MaxBatch, 1}) || spool.Len(dir) != 0 {
		t.Errorf("commits of %v events left %d files", commits, spool.Len(dir))
	}
	for _, limit := range []string{"limit of 20,000 events", "limit of 50,000 values", "limit of 8 MiB"} {
		if !strings.Contains(fmt.Sprint(err), limit) {
			t.Errorf("want the %s in: %v", limit, err)
		}
	}
}
