// Package client talks to the user's meanwhile daemon, and starts it on demand.
package client

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Client is safe for concurrent use, and needs no closing.
type Client struct {
	daemon  wire.Client
	emitter *relay.Emitter
}

// New returns a Client for the instance that this process's environment names.
// It can start the daemon only if the meanwhile program is on PATH.
func New() (*Client, error) {
	h, err := home.Find(os.Getenv)
	if err != nil {
		return nil, err
	}
	daemon := wire.Client{Home: h}
	if path, err := exec.LookPath("meanwhile"); err == nil {
		daemon.Executable, _ = filepath.Abs(path)
	}
	return &Client{daemon, relay.NewEmitter(daemon, os.Environ(), nil)}, nil
}

// Send does for one event what `meanwhile emit` does for one line. The
// directives are to be applied even along with an error, and the agent should
// go on regardless: an event that the daemon was not there to take is spooled.
func (c *Client) Send(ctx context.Context, e meanwhile.Event) ([]meanwhile.Directive, error) {
	reply := c.emitter.Emit(ctx, e)
	if reply.Error != "" {
		return reply.Directives, errors.New(reply.Error)
	}
	return reply.Directives, nil
}

// Command queues a person's command for the agent's next boundary. agent is an
// id, a unique prefix of one, or a name; text is for a steer, or an ask's
// question, which needs an agent with Asides. The answer comes among the agent's
// Commands in a later snapshot. An error says why the command is refused.
func (c *Client) Command(ctx context.Context, agent string, kind meanwhile.CommandKind, text string) error {
	_, err := c.daemon.Command(ctx, agent, kind, text)
	return err
}

// Snapshot returns the live agents and the latest ended ones.
func (c *Client) Snapshot(ctx context.Context) (meanwhile.Snapshot, error) {
	return c.daemon.Snapshot(ctx, wire.Query{All: true})
}
