package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// CallPreview is what stopping an agent's call would end, or has ended.
type CallPreview struct {
	// Agent is the agent's id, and Label its task or else its name.
	Agent string `json:"agent"`
	Label string `json:"label,omitempty"`
	// Call tells the call from the agent's others, and is not for display.
	Call  string    `json:"call"`
	Tool  string    `json:"tool,omitempty"`
	About string    `json:"about,omitempty"`
	Since time.Time `json:"since"`
	// Background says that the call has returned and its command runs on.
	Background bool `json:"background,omitempty"`
	// Processes has the topmost first.
	Processes []CallProcess `json:"processes"`
}

// CallProcess is one process of a call. PID is of the daemon's namespace.
type CallProcess struct {
	PID   int    `json:"pid"`
	Start int64  `json:"start"`
	Name  string `json:"name"`
}

// Programs words the processes, such as "2 processes: bash (4121), curl (4122)".
func (p CallPreview) Programs() string {
	const listed = 6
	var names []string
	for _, process := range p.Processes[:min(len(p.Processes), listed)] {
		names = append(names, fmt.Sprintf("%s (%d)", process.Name, process.PID))
	}
	if len(p.Processes) > listed {
		names = append(names, "…")
	}
	if len(p.Processes) == 1 {
		return "1 process: " + names[0]
	}
	return fmt.Sprintf("%d processes: %s", len(p.Processes), strings.Join(names, ", "))
}

// CallToStop says what StopCall would end, and ends nothing. An error says why it would be refused.
func (c Client) CallToStop(ctx context.Context, agent string) (preview CallPreview, err error) {
	err = c.do(ctx, http.MethodGet, Call+"?agent="+url.QueryEscape(agent), nil, &preview)
	return preview, err
}

// StopCall ends the processes of the call that preview shows, with those that
// they have started since. It is refused if that call is over.
func (c Client) StopCall(ctx context.Context, agent string, preview CallPreview) error {
	body, err := json.Marshal(preview)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodDelete, Call+"?agent="+url.QueryEscape(agent), body)
}
