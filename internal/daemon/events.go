package daemon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

const maxRequestSize = event.MaxBatchSize

// splitEvents returns the JSON values in a request's body.
func splitEvents(body []byte) (events []json.RawMessage, err error) {
	for dec := json.NewDecoder(bytes.NewReader(body)); err == nil; {
		var raw json.RawMessage
		if err = dec.Decode(&raw); err == nil {
			events = append(events, raw)
		}
		if len(events) > event.MaxBatch {
			return nil, event.ErrBatch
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
	events = make([]event.Event, 1)
	if bytes.Count(body, []byte("\n")) <= 1 && event.Decode(body, &events[0]) == nil {
		return events, []error{nil}, nil
	}
	if !event.BatchFits(body) {
		return nil, nil, event.ErrBatch
	}
	raw, err := splitEvents(body)
	if err != nil {
		return nil, nil, err
	}
	events, refusals = make([]event.Event, len(raw)), make([]error, len(raw))
	for i := range raw {
		refusals[i] = event.Decode(raw[i], &events[i])
		if refusals[i] != nil {
			events[i] = event.Event{} // which the engine refuses as well
		}
	}
	return events, refusals, nil
}

func (d *daemon) postEvents(w http.ResponseWriter, r *http.Request) {
	var events []event.Event
	var refusals []error
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestSize))
	if err == nil {
		events, refusals, err = readEvents(body)
	}
	if err != nil {
		http.Error(w, "the body must be JSON events, and "+event.ErrBatch.Error(), http.StatusBadRequest)
		return
	}
	identify(events, peerOf(r))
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

// identify fills in what a client of the socket left out about the pids that it
// gave, and drops those that cannot be placed.
func identify(events []event.Event, peer peer) {
	starts := map[proc.ID]int64{}
	for i := range events {
		e := &events[i]
		if e.PID <= 0 {
			continue
		}
		id, placed := proc.ID{PID: e.PID, Space: proc.Space(e.PIDSpace)}, true
		if id.Space == "" {
			id.Space, placed = peer()
		}
		if !placed || id.Space.OtherBoot() || !id.Space.Valid() {
			dropPID(e)
			continue
		}
		if _, asked := starts[id]; !asked && e.PIDStart == 0 {
			found, _ := proc.Find(id)
			starts[id] = found.Start
		}
		e.PIDStart, e.PIDSpace = cmp.Or(e.PIDStart, starts[id]), string(id.Space)
	}
}

func dropPID(e *event.Event) { e.PID, e.PIDStart, e.PIDSpace = 0, 0, "" }

func (d *daemon) drainSpool() {
	// A file stays until it is committed, so there is no drain to wait for either.
	if spool.Len(d.Home.Spool()) == 0 {
		return
	}
	d.spoolMu.Lock()
	defer d.spoolMu.Unlock()
	err := spool.Drain(d.Home.Spool(), func(events []event.Event) error {
		for i := range events {
			// Sent since this daemon began, it is of another kernel and not of an earlier boot.
			if e := &events[i]; proc.Space(e.PIDSpace).OtherBoot() && e.At.After(d.startedAt) {
				dropPID(e)
			}
		}
		_, err := d.engine.Handle(events)
		return err
	})
	if err != nil {
		d.Home.Logf("daemon: %v", err)
	}
}
