package daemon

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/buildinfo"
	"github.com/meanwhile/meanwhile/internal/config"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/proc"
	"github.com/meanwhile/meanwhile/internal/spool"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const maxRequestSize = 8 * event.MaxSize

func (d *daemon) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+wire.Events, d.postEvents)
	mux.HandleFunc("GET "+wire.Snapshot, d.getSnapshot)
	mux.HandleFunc("GET "+wire.Thread, d.getThread)
	mux.HandleFunc("GET "+wire.Stats, d.getStats)
	mux.HandleFunc("DELETE "+wire.History, d.deleteHistory)
	mux.HandleFunc("POST "+wire.Commands, d.postCommand)
	mux.HandleFunc("POST "+wire.Checkins, d.postCheckins)
	mux.HandleFunc("GET "+wire.Daemon, d.getStatus)
	mux.HandleFunc("DELETE "+wire.Daemon, func(http.ResponseWriter, *http.Request) { d.stop() })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.requests.Add(1)
		d.serving.Add(1)
		defer d.serving.Add(-1)
		// What was spooled came before this request.
		d.drainSpool()
		mux.ServeHTTP(w, r)
	})
}

func (d *daemon) drainSpool() {
	// A file stays until it is committed, so there is no drain to wait for either.
	if spool.Len(d.Home.Spool()) == 0 {
		return
	}
	d.spoolMu.Lock()
	defer d.spoolMu.Unlock()
	err := spool.Drain(d.Home.Spool(), func(events []event.Event) error {
		_, err := d.engine.Handle(events)
		return err
	})
	if err != nil {
		d.Home.Logf("daemon: %v", err)
	}
}

// splitEvents returns the JSON values in a request's body.
func splitEvents(body []byte) (events []json.RawMessage, err error) {
	for dec := json.NewDecoder(bytes.NewReader(body)); err == nil; {
		var raw json.RawMessage
		if err = dec.Decode(&raw); err == nil {
			events = append(events, raw)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return events, err
}

// readEvents returns an event for each in the body, and for each an error if it is refused.
func readEvents(body []byte) (events []event.Event, refusals []error, err error) {
	// Most bodies hold one good event, and need not be scanned for its end.
	if events = make([]event.Event, 1); bytes.Count(body, []byte("\n")) <= 1 && event.Decode(body, &events[0]) == nil {
		return events, []error{nil}, nil
	}
	raw, err := splitEvents(body)
	events, refusals = make([]event.Event, len(raw)), make([]error, len(raw))
	for i := range raw {
		if refusals[i] = event.Decode(raw[i], &events[i]); refusals[i] != nil {
			events[i] = event.Event{} // which the engine refuses as well
		}
	}
	return events, refusals, err
}

func (d *daemon) postEvents(w http.ResponseWriter, r *http.Request) {
	var events []event.Event
	var refusals []error
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestSize))
	if err == nil {
		events, refusals, err = readEvents(body)
	}
	if err != nil {
		http.Error(w, "the body must be JSON events of at most 1 MiB each and 8 MiB in all", http.StatusBadRequest)
		return
	}
	for i := range events {
		if e := &events[i]; e.PID > 0 && e.PIDStart == 0 {
			e.PIDStart, _ = proc.Start(e.PID)
		}
	}
	replies, err := d.engine.HandleContext(r.Context(), events)
	if err != nil {
		d.Home.Logf("daemon: %v", err)
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	for i, reply := range replies {
		if refusals[i] != nil {
			reply.Error = refusals[i].Error()
		}
		writeJSON(w, reply)
	}
}

func (d *daemon) getSnapshot(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	if q.Has("after") {
		after, err := strconv.ParseInt(q.Get("after"), 10, 64)
		if err != nil {
			http.Error(w, "after must be a revision number", http.StatusBadRequest)
			return
		}
		d.engine.Wait(r.Context(), after)
	}
	writeJSON(w, d.engine.Snapshot(core.Filter{All: q.Get("all") == "1", Tree: q.Get("tree"), Agent: q.Get("agent")}))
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
	status := wire.Status{PID: os.Getpid(), Version: buildinfo.Version(), StartedAt: d.startedAt, Fleet: d.fleet.Load()}
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) { status.Agents = m.Live() })
	writeJSON(w, status)
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // fails only when the client has gone
}
