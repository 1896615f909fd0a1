// Package bridge is the long-lived child of a harness's JavaScript shim. It
// does for such a harness what a hook and a status line do for others, so
// that the shim need hold no policy.
//
// Both directions carry one JSON object a line. An installed shim may be older
// than the program, so fields may be added but not renamed, and each side
// ignores what it does not know.
package bridge

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
)

// request is a line from the shim.
type request struct {
	// ID, if not zero, says that the shim waits for an answer.
	ID int64 `json:"id"`
	// Event is a native message, for the adapter.
	Event json.RawMessage `json:"event"`
	// Replay marks an Event that an earlier bridge, which died, has relayed. It
	// only tells the adapter who the agent is.
	Replay bool `json:"replay"`
	// Columns, if set, is the room on the shim's screen, and asks for pushes.
	Columns int `json:"columns"`
	// List asks for the session's agents.
	List bool `json:"list"`

	arrived time.Time
}

// answer is the one line that a request with an ID draws.
type answer struct {
	ID         int64                 `json:"id"`
	Directives []meanwhile.Directive `json:"directives,omitempty"`
	Lines      []string              `json:"lines,omitempty"`
}

// push is a line that the shim has not asked for. Whatever cannot wait for an
// agent's next boundary, such as a stop, has to travel as one.
type push struct {
	Kind  pushKind `json:"push"`
	Lines []string `json:"lines,omitempty"`
}

type pushKind string

const (
	pushRows pushKind = "rows" // replaces the previous rows
	pushCard pushKind = "card" // one check-in, for the transcript
)

// output is safe for concurrent use.
type output struct {
	mu sync.Mutex
	w  io.Writer
}

func (o *output) send(line any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = json.NewEncoder(o.w).Encode(line) // fails only when the shim has gone
}
