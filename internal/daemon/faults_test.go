//go:build unix

package daemon_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (f *fixture) wantSetAside() (content []byte) {
	f.Helper()
	aside, _ := filepath.Glob(f.Home.Journal() + home.CorruptInfix + "*[0-9]")
	if len(aside) != 1 {
		f.Fatalf("set aside: %v", aside)
	}
	content, err := os.ReadFile(aside[0])
	f.must(err)
	return content
}

func TestACorruptJournalIsSetAside(t *testing.T) {
	f := newFixture(t)
	garbage := bytes.Repeat([]byte("not a database "), 500)
	f.must(home.WriteFile(f.Home.Journal(), garbage))
	f.start(time.Hour)
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart})
	if !bytes.Equal(f.wantSetAside(), garbage) {
		t.Error("the file was changed")
	}
}

func TestCorruptionThatOnlyAWriteFindsCostsNoLiveAgent(t *testing.T) {
	f := newFixture(t)
	wait := f.start(time.Hour)
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart, Label: "Survive"})
	f.must(f.Stop(f.ctx))
	wait()

	// No start reads this index.
	db := f.database()
	var offset int64
	f.must(db.QueryRow(`SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'history_by_agent'`).Scan(&offset))
	f.must(db.Close())
	file, err := os.OpenFile(f.Home.Journal(), os.O_WRONLY, 0)
	f.must(err)
	_, err = file.WriteAt([]byte("not the head of a page"), offset)
	f.must(errors.Join(err, file.Close()))

	wait = f.start(time.Hour)
	if _, err := f.Thread(f.ctx, "a"); err == nil || !strings.Contains(err.Error(), "is corrupt") {
		t.Errorf("reading it got %v", err)
	}
	f.send(meanwhile.Event{Agent: "b", Kind: meanwhile.KindStart})
	wait()
	f.start(time.Hour)
	f.wantSetAside()
	for _, id := range []string{"a", "b"} {
		if thread, err := f.Thread(f.ctx, id); err != nil || thread.State != meanwhile.StateRunning || id == "a" && thread.Label != "Survive" {
			t.Errorf("%s: %+v, %v", id, thread, err)
		}
	}
}

func TestANewerJournalIsRefusedUntouched(t *testing.T) {
	f := newFixture(t)
	path := f.Home.Journal()
	f.must(home.MakeDir(f.Home.State))
	db := f.database()
	_, err := db.Exec("CREATE TABLE future (x); PRAGMA user_version = 999")
	f.must(errors.Join(err, db.Close()))
	before, _ := os.ReadFile(path)

	err = daemon.Run(f.ctx, daemon.Options{Home: f.Home})
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "newer") || !bytes.Equal(before, after) {
		t.Errorf("got %v; the file is unchanged: %v", err, bytes.Equal(before, after))
	}
}

func TestOnlyALaterReleaseTakesOver(t *testing.T) {
	f := newFixture(t)
	wait := f.startWith(daemon.Options{IdleExit: time.Hour, Release: "1.9.0"})
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindThinking})
	for _, release := range []string{"1.9.0", "1.8.7", "unreleased"} {
		if err := daemon.Run(f.ctx, daemon.Options{Home: f.Home, Release: release}); !errors.Is(err, daemon.ErrRunning) {
			t.Fatalf("%s: %v", release, err)
		}
	}
	f.startWith(daemon.Options{IdleExit: time.Hour, Release: "1.10.0"})
	wait()
	if status, err := f.Status(f.ctx); err != nil || status.Release != "1.10.0" || f.agent().Activity.Phase != meanwhile.PhaseThinking {
		t.Errorf("got %+v, %v and %+v", status, err, f.agent())
	}
}

func TestADaemonWhoseFolderWasDeletedLeavesItsSuccessorAlone(t *testing.T) {
	f := newFixture(t)
	wait := f.start(time.Hour)
	kept, events := wire.Client{Home: f.Home, Pool: wire.NewPool(1)}, []event.Event{event.New("old", meanwhile.KindStart)}
	_, err := kept.Send(f.ctx, events)
	f.must(err)
	f.must(os.RemoveAll(f.Home.State))
	f.start(time.Hour)
	// It is refused, unless the old daemon has gone and the new one takes it.
	if _, err := kept.Send(f.ctx, events); err == nil {
		_, err = f.Thread(f.ctx, "old")
		f.must(err)
	}
	f.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart})
	wait()
	if thread, err := f.Thread(f.ctx, "a"); err != nil || len(thread.History) == 0 {
		t.Errorf("got %+v, %v", thread, err)
	}
}

func (f *fixture) database() *sql.DB {
	db, err := sql.Open("sqlite", f.Home.Journal())
	f.must(err)
	f.Cleanup(func() { db.Close() })
	return db
}

func TestDamagedHistoryDoesNotBlockAStop(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("old", childStart, anEnd)
	f.play("live", childStart)
	_, err := f.Thread(f.ctx, "old") // which folds
	f.must(err)
	_, err = f.database().Exec(`UPDATE agents SET view = '{' WHERE id = 'old'`)
	f.must(err)
	f.command("live", meanwhile.CommandStop, "")
	if d := f.play("live", aBoundary); len(d) != 1 || d[0].Kind != meanwhile.DirectiveStop {
		t.Errorf("directives = %+v", d)
	}
}

func TestForgetSaysWhenAReaderKeepsACopy(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("old", childStart, aReport, anEnd)
	_, err := f.Thread(f.ctx, "old") // which folds
	f.must(err)
	rows, err := f.database().Query(`SELECT * FROM history`)
	f.must(err)
	rows.Next()
	_, err = f.Forget(f.ctx, "old")
	f.must(errors.Join(rows.Err(), rows.Close()))
	if err == nil || !strings.Contains(err.Error(), "keeps a copy") {
		t.Errorf("got %v", err)
	}
	f.restart()
	if f.stored("zebra") {
		t.Error("the advice did not erase the report")
	}
}
