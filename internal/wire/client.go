package wire

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// Client is safe for concurrent use, and outlives daemons.
type Client struct {
	Home home.Home
	// Executable is the meanwhile program with which to start the daemon when
	// none listens. If it is empty, none is started.
	Executable string
	// Pool is optional. Without one, each request has a connection of its own.
	Pool Pool
}

// Send delivers events, and returns their replies once they are committed.
func (c Client) Send(ctx context.Context, events []event.Event) ([]meanwhile.Reply, error) {
	var body []byte
	replies := make([]meanwhile.Reply, len(events))
	into := make([]any, len(events))
	for i := range events {
		line, err := event.Encode(&events[i])
		if err != nil {
			return nil, err
		}
		body, into[i] = append(append(body, line...), '\n'), &replies[i]
	}
	if err := c.do(ctx, http.MethodPost, Events, body, into...); err != nil {
		return nil, err
	}
	return replies, nil
}

// Stats totals the agents in history.
func (c Client) Stats(ctx context.Context) (s history.Stats, err error) {
	err = c.do(ctx, http.MethodGet, Stats, nil, &s)
	return s, err
}

// Forget erases an ended agent, or all of them if ref is empty, and returns how many.
func (c Client) Forget(ctx context.Context, ref string) (n int, err error) {
	query := "?all=1"
	if ref != "" {
		query = "?agent=" + url.QueryEscape(ref)
	}
	err = c.do(ctx, http.MethodDelete, History+query, nil, &n)
	return n, err
}

// ReloadCheckins returns once the stored override applies to every agent.
func (c Client) ReloadCheckins(ctx context.Context) error {
	return c.do(ctx, http.MethodPost, Checkins, nil)
}

// Status describes the daemon.
func (c Client) Status(ctx context.Context) (s Status, err error) {
	err = c.do(ctx, http.MethodGet, Daemon, nil, &s)
	if s.PIDSpace != "" && s.PIDSpace != proc.Here() {
		found, _ := proc.Find(proc.ID{PID: s.PID, Space: s.PIDSpace})
		s.PID = found.PID
	}
	s.PIDSpace = ""
	return s, err
}

// Recap returns what has happened in each session since a time.
func (c Client) Recap(ctx context.Context, since time.Time) (r history.Recap, err error) {
	err = c.do(ctx, http.MethodGet, Recap+"?since="+url.QueryEscape(since.UTC().Format(time.RFC3339Nano)), nil, &r)
	return r, err
}
