package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/history"
	"github.com/meanwhile/meanwhile/internal/home"
)

// ErrNotRunning says that no daemon listens and none was to be started.
var ErrNotRunning = errors.New("the daemon is not running")

// Client makes one connection for each request, so it outlives daemons.
type Client struct {
	Home home.Home
	// Executable is the meanwhile program with which to start the daemon when
	// none listens. If it is empty, none is started.
	Executable string
}

// Query selects the agents of a snapshot.
type Query struct {
	All   bool
	Tree  string
	Agent string
	// After, if set, makes the call wait until the revision is a different one.
	After *int64
}

// Send delivers events, and returns their replies once they are committed.
func (c Client) Send(ctx context.Context, events []event.Event) ([]meanwhile.Reply, error) {
	var body bytes.Buffer
	replies := make([]meanwhile.Reply, len(events))
	into := make([]any, len(events))
	for i := range events {
		if err := json.NewEncoder(&body).Encode(&events[i]); err != nil {
			return nil, err
		}
		into[i] = &replies[i]
	}
	if err := c.do(ctx, http.MethodPost, Events, body.Bytes(), into...); err != nil {
		return nil, err
	}
	return replies, nil
}

// Snapshot returns the agents that q selects.
func (c Client) Snapshot(ctx context.Context, q Query) (s meanwhile.Snapshot, err error) {
	params := url.Values{}
	if q.All {
		params.Set("all", "1")
	}
	if q.Tree != "" {
		params.Set("tree", q.Tree)
	}
	if q.Agent != "" {
		params.Set("agent", q.Agent)
	}
	if q.After != nil {
		params.Set("after", strconv.FormatInt(*q.After, 10))
	}
	err = c.do(ctx, http.MethodGet, Snapshot+"?"+params.Encode(), nil, &s)
	return s, err
}

// Thread returns one agent and its history.
func (c Client) Thread(ctx context.Context, ref string) (history.Thread, error) {
	return c.ThreadAfter(ctx, ref, 0)
}

// ThreadAfter is Thread without the entries up to seq.
func (c Client) ThreadAfter(ctx context.Context, ref string, seq int64) (t history.Thread, err error) {
	err = c.do(ctx, http.MethodGet, fmt.Sprintf("%s?agent=%s&after=%d", Thread, url.QueryEscape(ref), seq), nil, &t)
	return t, err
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
	return s, err
}

// do avoids http.Client, whose pool and goroutines a hook would only pay for.
func (c Client) do(ctx context.Context, method, target string, body []byte, into ...any) error {
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if err := c.exchange(conn, method, target, body, into); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("the daemon did not answer in time: %w", ctx.Err())
		}
		return err
	}
	return nil
}

// Request returns the bytes of a request on a connection of its own.
func Request(method, target string, body []byte) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: meanwhile\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", method, target, len(body), body)
}

func (c Client) exchange(conn net.Conn, method, target string, body []byte, into []any) error {
	if _, err := conn.Write(Request(method, target, body)); err != nil {
		return fmt.Errorf("writing to the daemon: %w", err)
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return fmt.Errorf("reading from the daemon: %w", err)
	}
	defer resp.Body.Close()
	defer c.succeed(resp.Header.Get(ReleaseHeader))
	if resp.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
		return errors.New(strings.TrimSpace(string(message)))
	}
	dec := json.NewDecoder(resp.Body)
	for _, v := range into {
		if err := dec.Decode(v); err != nil {
			return fmt.Errorf("reading from the daemon: %w", err)
		}
	}
	return nil
}
