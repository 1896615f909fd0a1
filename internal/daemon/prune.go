package daemon

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/config"
)

const (
	// Erasing holds up hooks, so it goes in small batches.
	forgetBatch = 10
	trimBatch   = 1000

	// pruneDelay keeps pruning out of the way of the hook that started the daemon.
	pruneDelay    = 2 * time.Second
	pruneInterval = time.Hour
)

func (d *daemon) deleteHistory(w http.ResponseWriter, r *http.Request) {
	var n int
	var err error
	if q := r.URL.Query(); q.Get("all") == "1" {
		// Well past now, in case the wall clock has been set back.
		n, err = d.forgetEnded(r.Context(), time.Now().AddDate(100, 0, 0))
	} else if agent, findErr := d.find(q.Get("agent"), ""); findErr != nil {
		err = findErr
	} else if !agent.State.Ended() {
		err = fmt.Errorf("that agent is %s, and only ended ones can be forgotten", agent.State)
	} else {
		n, err = 1, d.engine.Forget([]string{agent.ID}, d.store.Forget)
	}
	d.respond(w, n, cmp.Or(err, d.store.Scrub()))
}

func (d *daemon) forgetEnded(ctx context.Context, before time.Time) (n int, err error) {
	for ctx.Err() == nil {
		ids, err := d.store.EndedBefore(before, forgetBatch)
		if err != nil || len(ids) == 0 {
			return n, err
		}
		if err := d.engine.Forget(ids, d.store.Forget); err != nil {
			return n, err
		}
		n += len(ids)
	}
	return n, ctx.Err()
}

// prune erases what is older than the user keeps, until ctx is done.
func (d *daemon) prune(ctx context.Context) {
	for wait := pruneDelay; ; wait = pruneInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if err := cmp.Or(d.pruneHistory(ctx), d.store.TrimIDs(), d.store.Scrub()); err != nil && ctx.Err() == nil {
			d.Home.Logf("daemon: pruning history: %v", err)
		}
	}
}

func (d *daemon) pruneHistory(ctx context.Context) error {
	settings, invalid := d.settings()
	if invalid != nil {
		return nil // a mistyped history.keep may have been meant to keep more than the default
	}
	before := time.Now().Add(-settings.Duration(config.HistoryKeep))
	_, err := d.forgetEnded(ctx, before)
	// A short batch is not the last: entries are not in the order of their dates.
	for n := int64(trimBatch); err == nil && n > 0 && ctx.Err() == nil; {
		n, err = d.store.Trim(before, trimBatch)
	}
	return err
}
