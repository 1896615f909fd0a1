package daemon

import (
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

func TestANotifierFoldsOnlyForNews(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d := &daemon{Options: Options{Home: home.Under(t.TempDir())}, hostName: func() string { return "host" }}
	must(home.MakeDir(d.Home.State))
	must(d.restore())
	defer d.store.Close()
	settings, err := d.settings()
	must(err)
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
		must(err)
		must(n.fill(t.Context(), settings))
		if unfolded := len(d.store.Unfolded()); unfolded != step.unfolded || len(n.queue) != step.queued {
			t.Errorf("after %s: unfolded %d, queued %d", step.kind, unfolded, len(n.queue))
		}
	}
}
