package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	pace = 100 * time.Millisecond
	// heartbeat is the longest silence on either side.
	heartbeat = 5 * time.Second
)

// update is what the source last answered.
type update struct {
	agents []meanwhile.Agent
	err    error
}

// getEvents streams frames. Nothing queues for a viewer: one that stops
// reading stops its own polling, and is dropped after requestTimeout.
func (s *Server) getEvents(w http.ResponseWriter, r *http.Request) {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	updates := make(chan update)
	wg.Go(func() { s.follow(ctx, updates) })

	w.Header().Set("Content-Type", "text/event-stream")
	var frames framer
	_, frames.stopsCalls = s.Source.(stopcall.Source)
	_, frames.sessions = s.Source.(Sessions)
	frames.jumps = s.Jump != nil
	var latest update
	var tick <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case latest = <-updates:
			if latest.err == nil {
				frames.take(latest.agents)
			}
		case <-tick:
		}
		v := s.view()
		f := frame{Now: v.Now.UnixMilli()}
		if latest.err != nil {
			// No agents, so that their timers stop where knowledge does.
			f.Problem = redact.Plain(latest.err.Error())
		} else {
			f = frames.next(v)
		}
		if err := send(w, f); err != nil {
			return
		}
		tick = nil
		if latest.err == nil && slices.ContainsFunc(latest.agents, hasTimer) {
			tick = time.After(v.Now.Truncate(time.Second).Add(time.Second).Sub(v.Now))
		}
	}
}

func hasTimer(a meanwhile.Agent) bool {
	return a.Activity != nil || a.Input != nil || len(a.BackgroundCalls) > 0 || !a.YourTurnSince.IsZero()
}

func send(w http.ResponseWriter, f frame) error {
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	rc := http.NewResponseController(w)
	_ = rc.SetWriteDeadline(time.Now().Add(requestTimeout)) // a closed connection fails the write too
	if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
		return err
	}
	return rc.Flush()
}

// follow sends an update at each change and each heartbeat, until ctx is done.
func (s *Server) follow(ctx context.Context, updates chan<- update) {
	wakeErr := s.wake(ctx)
	feed := wire.Feed{Source: s.Source, Query: wire.Query{All: true}, Pace: pace, Heartbeat: heartbeat}
	for snapshot, err := range feed.Snapshots(ctx) {
		if err == nil {
			wakeErr = nil
		} else if wakeErr != nil && errors.Is(err, wire.ErrNotRunning) {
			err = wakeErr // it says why
		}
		select {
		case <-ctx.Done():
		case updates <- update{snapshot.Agents, err}:
		}
	}
}

func (s *Server) wake(ctx context.Context) error {
	if s.Wake == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	return s.Wake(ctx)
}
