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
	// Inline, beside Columns, keeps the newest card among the rows, for a shim
	// that cannot add to a transcript.
	Inline bool `json:"inline"`
	// Rowed, beside Columns, holds the agents that have a row of the harness's
	// own. Unless it is nil, a band is pushed in place of rows and cards.
	Rowed []string `json:"rowed"`
	// RowColumns, beside Rowed, is the room for the main agent's row.
	RowColumns int `json:"rowColumns"`
	// Unstopped is an agent whose pushed stop has failed.
	Unstopped string `json:"unstopped"`
	// List asks for the session's agents, unless Command holds something else
	// that the user typed: "ask ID [QUESTION]", "steer ID TEXT" or "stop ID".
	List    bool   `json:"list"`
	Command string `json:"command"`
	// Aside is one that was pushed, with its reply.
	Aside *aside `json:"aside"`

	arrived time.Time
}

// answer is the one line that a request with an ID gets.
type answer struct {
	ID         int64                 `json:"id"`
	Directives []meanwhile.Directive `json:"directives,omitempty"`
	Lines      []string              `json:"lines,omitempty"`
}

// push is a line that the shim has not asked for. Whatever cannot wait for an
// agent's next boundary, such as a stop, has to travel as one.
type push struct {
	Kind   pushKind          `json:"push"`
	Lines  []string          `json:"lines,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Row    string            `json:"row,omitempty"`
	Agent  string            `json:"agent,omitempty"`
	Aside  *aside            `json:"aside,omitempty"`
}

type pushKind string

const (
	pushRows   pushKind = "rows"   // replaces the previous rows
	pushCard   pushKind = "card"   // one check-in, for the transcript
	pushBand   pushKind = "band"   // replaces the lines above the prompt, the Labels of the harness's rows and the main agent's Row
	pushStop   pushKind = "stop"   // abort Agent now
	pushAnswer pushKind = "answer" // to a question that the user typed here
	pushAside  pushKind = "aside"  // make this request
	pushCancel pushKind = "cancel" // and give it up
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
