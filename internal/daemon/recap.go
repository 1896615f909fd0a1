package daemon

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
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
			if a.State.Ended() && a.Parent != "" {
				continue // the database has all of it
			}
			tally, _ := m.Tally(a.ID)
			current[a.ID] = store.Current{Agent: withoutLiveText(a), Tally: tally}
		}
	})
	recap, err := d.store.Recap(store.Window{Since: since.UTC(), Until: time.Now().UTC()}, current)
	if err != nil {
		d.respond(w, nil, err)
		return
	}
	writeRecap(w, recap)
}

// writeRecap encodes a session at a time, since a week's are megabytes. It fails only when the client has gone.
func writeRecap(w http.ResponseWriter, recap history.Recap) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"since":%q,"until":%q,"sessions":[`, recap.Since.Format(time.RFC3339Nano), recap.Until.Format(time.RFC3339Nano))
	encoder := json.NewEncoder(w)
	for i, s := range recap.Sessions {
		if i > 0 {
			fmt.Fprint(w, ",")
		}
		s.Label = view.RecapLabel(s.Agent)
		_ = encoder.Encode(s)
	}
	fmt.Fprintln(w, "]}")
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
