package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// Pool keeps connections between requests, for a process that makes many.
// Those in a Pool that is dropped are closed by the garbage collector.
type Pool chan *connection

// NewPool returns a Pool that keeps up to size connections.
func NewPool(size int) Pool { return make(Pool, size) }

// connection does without http.Client, whose goroutines a hook would only pay for.
type connection struct {
	net.Conn
	answers *bufio.Reader
	// closing is set once the daemon has said that it takes no more requests here.
	closing bool
}

func (c Client) do(ctx context.Context, method, target string, body []byte, into ...any) error {
	request := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: meanwhile\r\nContent-Length: %d\r\n\r\n%s", method, target, len(body), body)
	for {
		var conn *connection
		select {
		case conn = <-c.Pool:
		default:
		}
		kept := conn != nil
		if !kept {
			dialed, err := c.connect(ctx)
			if err != nil {
				return err
			}
			conn = &connection{Conn: dialed, answers: bufio.NewReader(dialed)}
		}

		unwatch := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
		written, err := conn.Write(request)
		if err != nil {
			err = because(ErrBroken, err)
		} else {
			err = c.read(conn, into)
		}
		c.release(conn, unwatch() && err == nil)
		switch {
		case err != nil && ctx.Err() != nil:
			return because(ErrTimeout, ctx.Err())
		case kept && written == 0:
			// Its daemon had gone. Only a request that never left is safe to send again.
		default:
			return err
		}
	}
}

func (c Client) release(conn *connection, sound bool) {
	if sound && !conn.closing {
		select {
		case c.Pool <- conn:
			return
		default:
		}
	}
	conn.Close()
}

func (c Client) read(conn *connection, into []any) error {
	resp, err := http.ReadResponse(conn.answers, nil)
	if err != nil {
		return because(ErrBroken, err)
	}
	defer resp.Body.Close() // which reads to its end, and so leaves conn at the next answer
	conn.closing = resp.Close
	defer c.succeed(resp.Header.Get(ReleaseHeader))
	if resp.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
		return answered{resp.StatusCode, strings.TrimSpace(string(message))}
	}
	dec := json.NewDecoder(resp.Body)
	for _, v := range into {
		if err := dec.Decode(v); err != nil {
			return because(ErrBroken, err)
		}
	}
	return nil
}
