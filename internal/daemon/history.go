package daemon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (d *daemon) getThread(w http.ResponseWriter, r *http.Request) {
	part, err := wire.ParseRange(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	agent, err := d.find(r.URL.Query().Get("agent"), "")
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	thread := history.Thread{Agent: agent, History: []history.Entry{}}
	inMemory := false
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) { thread.Tally, inMemory = m.Tally(agent.ID) })
	if !inMemory {
		thread.Tally, err = d.store.Tally(agent.ID)
	}
	if err == nil {
		part, thread.More, err = d.store.Bound(agent.ID, part)
	}
	if err == nil {
		err = d.streamThread(w, thread, part)
	}
	if err != nil {
		d.respond(w, nil, err)
	}
}

// streamThread writes thread with the entries in part, and holds one batch of them
// at a time. It returns an error only if it has written nothing.
func (d *daemon) streamThread(w http.ResponseWriter, thread history.Thread, part history.Range) error {
	const end = "]}"
	head, err := json.Marshal(thread)
	if err != nil {
		return err
	}
	for batch, err := range d.store.Entries(thread.ID, part) {
		switch {
		case err != nil && head != nil:
			return err
		case err != nil:
			d.Home.Logf("daemon: %v", d.explain(err))
			panic(http.ErrAbortHandler) // so that a part cannot pass for the whole
		case head != nil:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(head[:len(head)-len(end)])
			head = nil
		}
		if _, gone := w.Write(batch); gone != nil {
			break
		}
	}
	_, _ = io.WriteString(w, end+"\n")
	return nil
}

// explain says what to do about damage to the journal.
func (d *daemon) explain(err error) error {
	if !store.Corrupt(err) {
		return err
	}
	// It is not set aside while it can be written: the rest may be whole.
	return fmt.Errorf("part of %s is corrupt (%w); to begin a new one, stop the daemon and rename it", d.Home.Journal(), err)
}

func (d *daemon) respond(w http.ResponseWriter, v any, err error) {
	if store.Corrupt(err) {
		d.Home.Logf("daemon: %v", d.explain(err))
	}
	if err != nil {
		http.Error(w, d.explain(err).Error(), http.StatusInternalServerError)
		return
	}
	writeJSON(w, v)
}

func (d *daemon) getStats(w http.ResponseWriter, _ *http.Request) {
	var stats history.Stats
	var err error
	stats.Groups, err = d.store.EndedStats()
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) {
		for _, a := range m.Snapshot(core.Filter{}).Agents {
			if a.State.Ended() {
				continue // a failed session that waits for its user is among the ended
			}
			tally, _ := m.Tally(a.ID)
			stats.Add(a, tally)
		}
	})
	slices.SortFunc(stats.Groups, func(a, b history.Group) int {
		return cmp.Or(cmp.Compare(a.Harness, b.Harness), cmp.Compare(a.Model, b.Model))
	})
	d.respond(w, stats, err)
}
