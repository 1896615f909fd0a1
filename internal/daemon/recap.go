package daemon

import (
	"net/http"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/view"
)

func (d *daemon) getRecap(w http.ResponseWriter, r *http.Request) {
	since, err := time.Parse(time.RFC3339, r.URL.Query().Get("since"))
	if err != nil {
		http.Error(w, "since must be a time such as 2026-01-02T15:04:05Z", http.StatusBadRequest)
		return
	}
	current := map[string]store.Current{}
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) {
		for _, a := range m.Snapshot(core.Filter{All: true}).Agents {
			tally, _ := m.Tally(a.ID)
			current[a.ID] = store.Current{Agent: withoutLiveText(a), Tally: tally}
		}
	})
	recap, err := d.store.Recap(store.Window{Since: since.UTC(), Until: time.Now().UTC()}, current)
	for i := range recap.Sessions {
		s := &recap.Sessions[i]
		s.Label = view.RecapLabel(s.Agent)
	}
	d.respond(w, recap, err)
}

// withoutLiveText copies what it changes, since viewers share it.
func withoutLiveText(a meanwhile.Agent) meanwhile.Agent {
	a.Said, a.Signals = nil, slices.Clone(a.Signals)
	for i := range a.Signals {
		a.Signals[i].LastLine = ""
	}
	if a.Input != nil {
		a.Input = new(*a.Input)
		a.Input.Command = ""
	}
	return a
}
