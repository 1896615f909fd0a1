package daemon

import (
	"slices"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restored returns a daemon with a journal, in which nothing runs.
func restored(t *testing.T) *daemon {
	d := &daemon{Options: Options{Home: home.Under(t.TempDir())}, hostName: func() string { return "host" }}
	check(t, home.MakeDir(d.Home.State))
	check(t, d.restore())
	t.Cleanup(func() { d.store.Close() })
	return d
}

func TestALiveAgentsOldEntriesArePrunedWhateverTheirOrder(t *testing.T) {
	d := restored(t)
	entries := slices.Repeat([]history.Entry{{Agent: "a", Kind: history.Tool, At: time.Now().AddDate(0, 0, -31)}}, 3*trimBatch)
	entries[1].At = time.Now()
	check(t, d.store.Commit(core.Changes{Agents: []*core.Agent{{ID: "a"}}, Entries: entries}, nil))
	check(t, d.pruneHistory(t.Context()))
	if left, err := d.store.Since(0, len(entries)); len(left) != 1 || left[0].Seq != 2 {
		t.Errorf("%d entries are left: %v", len(left), err)
	}
}

func TestANotifierFoldsOnlyForNews(t *testing.T) {
	d := restored(t)
	settings, err := d.settings()
	check(t, err)
	n := newNotifier(d, config.NotifyWebhook)
	for _, step := range []struct {
		kind             meanwhile.Kind
		unfolded, queued int
	}{
		{meanwhile.KindStart, 0, 0}, // its first reading takes up what an earlier daemon left
		{meanwhile.KindToolStart, 1, 0},
		{meanwhile.KindInputNeeded, 0, 1},
	} {
		_, err := d.engine.Handle([]event.Event{event.New("a", step.kind)})
		check(t, err)
		check(t, n.fill(t.Context(), settings))
		if unfolded := len(d.store.Unfolded()); unfolded != step.unfolded || len(n.queue) != step.queued {
			t.Errorf("after %s: unfolded %d, queued %d", step.kind, unfolded, len(n.queue))
		}
	}
}
