package daemon

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

func (d *daemon) getThread(w http.ResponseWriter, r *http.Request) {
	agent, err := d.find(r.URL.Query().Get("agent"), "")
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	thread := history.Thread{Agent: agent}
	inMemory := false
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) { thread.Tally, inMemory = m.Tally(agent.ID) })
	if !inMemory {
		thread.Tally, err = d.store.Tally(agent.ID)
	}
	if err == nil {
		after, _ := strconv.ParseInt(r.URL.Query().Get("after"), 10, 64)
		thread.History, err = d.store.History(agent.ID, after)
	}
	d.respond(w, thread, err)
}

func (d *daemon) respond(w http.ResponseWriter, v any, err error) {
	if store.Corrupt(err) {
		// It is not set aside while it can be written: the rest may be whole.
		err = fmt.Errorf("part of %s is corrupt (%w); to begin a new one, stop the daemon and rename it", d.Home.Journal(), err)
		d.Home.Logf("daemon: %v", err)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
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
			tally, _ := m.Tally(a.ID)
			stats.Add(a, tally)
		}
	})
	slices.SortFunc(stats.Groups, func(a, b history.Group) int {
		return cmp.Or(cmp.Compare(a.Harness, b.Harness), cmp.Compare(a.Model, b.Model))
	})
	d.respond(w, stats, err)
}

// settings come from no project's file: the daemon serves them all.
func (d *daemon) settings() (config.Settings, error) {
	return config.Resolve(config.Sources{Getenv: harness.Getenv(d.Environ), UserFile: d.Home.ConfigFile})
}
