package daemon

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

const (
	maxRequestSize   = 8 * event.MaxSize
	maxRequestEvents = 20_000
)

var errRequest = errors.New("the body must be JSON events, within the limit of 20,000 events and 8 MiB")

// splitEvents returns the JSON values in a request's body.
func splitEvents(body []byte) (events []json.RawMessage, err error) {
	for dec := json.NewDecoder(bytes.NewReader(body)); err == nil; {
		var raw json.RawMessage
		if err = dec.Decode(&raw); err == nil {
			events = append(events, raw)
		}
		if len(events) > maxRequestEvents {
			return nil, errRequest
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
		http.Error(w, errRequest.Error(), http.StatusBadRequest)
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
