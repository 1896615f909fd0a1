package wire

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// CommandRequest is the body of a request to Commands.
type CommandRequest struct {
	// Agent is an id, a unique prefix of one, or a name.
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

// MayMean reports whether ref, as a person typed it, fits a: it begins its id, or is its name.
func MayMean(ref string, a meanwhile.Agent) bool {
	return strings.HasPrefix(a.ID, ref) || a.Name == ref
}
