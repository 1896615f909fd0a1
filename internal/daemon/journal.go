package daemon

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/clock"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	// foldDelay lets a minute's commits share one transaction, which writes a dozen pages however few they are.
	foldDelay = time.Minute
	// foldPause is the least time between the daemon's own folds.
	foldPause = time.Second
)

// journal counts the commits that notifiers have to read, since each reading costs a fold.
type journal struct{ *daemon }

func (j journal) Seen(key engine.EventKey) (bool, error) { return j.store.Seen(key) }

func (j journal) Commit(c core.Changes, keys []engine.EventKey) error {
	err := j.store.Commit(c, keys)
	if err == nil && slices.ContainsFunc(c.Entries, func(e history.Entry) bool { return !routine(e) }) {
		j.news.Add(1)
	}
	return err
}

func (d *daemon) restore() error {
	saved, err := d.open()
	if store.Corrupt(err) {
		d.setAside()
		saved, err = d.open()
	}
	if err != nil {
		return err
	}
	anchor := clock.Resume(saved.Anchor, saved.Header.Awake)
	if err := d.store.SaveAnchor(anchor); err != nil {
		d.store.Close()
		return err
	}
	settings, _ := d.settings()
	host := d.fleetConfig(settings).Host
	d.engine = engine.New(engine.Options{
		Machine: core.New(anchor.Now(), host, core.Override(config.Override(d.Home)), saved.Header, saved.Agents),
		Now:     anchor.Now,
		Journal: journal{d},
		Logf:    d.Home.Logf,
	})
	return nil
}

func (d *daemon) open() (saved store.Saved, err error) {
	if d.store, err = store.Open(d.Home.Journal()); err != nil {
		return saved, err
	}
	if saved, err = d.store.Load(); err != nil {
		d.store.Close()
	}
	return saved, err
}

// setAside renames a closed, corrupt database. What could not be folded into it
// stays in the backlog, and goes into the next one. The doctor tells of it for
// as long as it is kept.
func (d *daemon) setAside() {
	aside := fmt.Sprint(d.Home.Journal(), home.CorruptInfix, time.Now().UnixNano())
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Rename(d.Home.Journal()+suffix, aside+suffix) // if it stays, opening fails again
	}
}

// fold keeps the backlog short until ctx is done. It stops the daemon if the
// database turns out to be corrupt, so that the next one sets it aside.
func (d *daemon) fold(ctx context.Context) {
	var failure string
	for {
		select {
		case <-ctx.Done():
		case <-d.store.Unfolded():
		}
		select {
		case <-ctx.Done():
		case <-d.store.Urgent():
		case <-time.After(foldDelay - foldPause):
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(foldPause):
		}
		switch err := d.store.Fold(); {
		case err == nil:
			failure = ""
		case store.Corrupt(err):
			// The live agents go through the backlog, and so lose only their history.
			_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) { m.Rewrite() })
			d.stop()
			return
		case err.Error() != failure:
			failure = err.Error()
			d.Home.Logf("daemon: writing the database: %v", err)
		}
	}
}
