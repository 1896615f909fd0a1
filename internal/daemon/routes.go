package daemon

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (d *daemon) routes(listener *socket) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+wire.Events, d.postEvents)
	mux.HandleFunc("GET "+wire.Snapshot, d.getSnapshot)
	mux.HandleFunc("GET "+wire.Thread, d.getThread)
	mux.HandleFunc("GET "+wire.Stats, d.getStats)
	mux.HandleFunc("GET "+wire.Recap, d.getRecap)
	mux.HandleFunc("DELETE "+wire.History, d.deleteHistory)
	mux.HandleFunc("POST "+wire.Commands, d.postCommand)
	mux.HandleFunc("GET "+wire.Call, d.getCall)
	mux.HandleFunc("DELETE "+wire.Call, d.deleteCall)
	mux.HandleFunc("POST "+wire.Dismiss, d.postDismiss)
	mux.HandleFunc("POST "+wire.Checkins, d.postCheckins)
	mux.HandleFunc("GET "+wire.Daemon, d.getStatus)
	mux.HandleFunc("DELETE "+wire.Daemon, func(http.ResponseWriter, *http.Request) { d.stop() })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.requests.Add(1)
		d.serving.Add(1)
		defer d.serving.Add(-1)
		w.Header().Set(wire.ReleaseHeader, d.Release)
		// A kept connection outlives the socket, and the files may be a successor's by now.
		if !listener.reachable() {
			http.Error(w, "the daemon is stopping", http.StatusServiceUnavailable)
			return
		}
		// What was spooled came before this request.
		d.drainSpool()
		mux.ServeHTTP(w, r)
	})
}

func (d *daemon) getSnapshot(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	filter := core.Filter{All: q.Get("all") == "1", Tree: q.Get("tree"), Agent: q.Get("agent")}
	if q.Has("after") {
		after, err := strconv.ParseInt(q.Get("after"), 10, 64)
		if err != nil {
			http.Error(w, "after must be a revision number", http.StatusBadRequest)
			return
		}
		if mayStay(w) {
			d.engine.WaitFor(r.Context(), filter, after)
		}
	}
	var answer wire.TaggedSnapshot
	// It is answered even while commits fail.
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) {
		if q.Has("ended") {
			answer.Ended = fmt.Sprintf("%x-%x", d.startedAt.UnixNano(), m.EndedRevision())
			filter.All = filter.All && answer.Ended != q.Get("ended")
		}
		answer.Snapshot = m.Snapshot(filter)
	})
	writeJSON(w, answer)
}

func (d *daemon) postCheckins(w http.ResponseWriter, _ *http.Request) {
	err := d.engine.Do(func(m *core.Machine, now core.Stamp) {
		m.SetOverride(now, core.Override(config.Override(d.Home)))
	})
	if err != nil {
		http.Error(w, fmt.Sprintf("the switch applies, but: %v", err), http.StatusServiceUnavailable)
	}
}

func (d *daemon) getStatus(w http.ResponseWriter, _ *http.Request) {
	status := wire.Status{PID: os.Getpid(), Version: buildinfo.Version(), Release: d.Release, StartedAt: d.startedAt, Fleet: d.fleet.Load()}
	status.PIDSpace = proc.Here()
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) { status.Agents = m.Live() })
	writeJSON(w, status)
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // fails only when the client has gone
}
