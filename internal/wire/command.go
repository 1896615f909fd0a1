package wire

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// CommandRequest is the body of a request to Commands.
type CommandRequest struct {
	// Agent is as for Match.
	Agent string `json:"agent"`
	// Tree, if set, is the id of the agent under which Agent is looked for.
	Tree string                `json:"tree,omitempty"`
	Kind meanwhile.CommandKind `json:"kind"`
	Text string                `json:"text,omitempty"`
	// Shown is Text less the secrets that only the sender's environment knows.
	Shown string `json:"shown,omitempty"`
}

// Command requests an ask, a steer or a stop, and returns the agent with the
// command among its Commands. An error says why it was refused.
func (c Client) Command(ctx context.Context, agent string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error) {
	return c.CommandIn(ctx, "", agent, kind, text)
}

// CommandIn is Command for an agent of one tree.
func (c Client) CommandIn(ctx context.Context, tree, agent string, kind meanwhile.CommandKind, text string) (a meanwhile.Agent, err error) {
	body, err := json.Marshal(CommandRequest{agent, tree, kind, text, redact.New(os.Environ(), "").Line(text, 0)})
	if err == nil {
		err = c.do(ctx, http.MethodPost, Commands, body, &a)
	}
	return a, err
}

// Dismiss says that the user has attended to a session that waits for them.
func (c Client) Dismiss(ctx context.Context, agent string) (a meanwhile.Agent, err error) {
	err = c.do(ctx, http.MethodPost, Dismiss+"?agent="+url.QueryEscape(agent), nil, &a)
	return a, err
}
