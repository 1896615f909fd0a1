package fleet

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/meanwhile/meanwhile"
)

const (
	// The last token of a state subject.
	partLive  = "live"
	partEnded = "ended"

	// A message is plain JSON, for people to read, unless it is larger than this.
	compressAbove = 64 << 10
	maxDecoded    = 32 << 20
	// maxElements bounds memory, since two bytes of JSON can stand for a whole
	// agent. It allows for 10,000 of them, each with its signals and commands.
	maxElements = 200_000
)

// state is one part of one host's agents. Hosts run different releases, so
// fields may be added but not renamed.
type state struct {
	Host            string            `json:"host"`
	Revision        int64             `json:"revision"`
	AcceptsCommands bool              `json:"acceptsCommands,omitempty"`
	Agents          []meanwhile.Agent `json:"agents"`
	// At is when it was sent, by the clock that the agents' times are of.
	At time.Time `json:"at,omitzero"`
}

// request is a person's command for one run of one agent.
type request struct {
	Agent string `json:"agent"`
	// Run is the agent's StartedAt, which changes when it is started again.
	Run       time.Time             `json:"run"`
	Kind      meanwhile.CommandKind `json:"kind"`
	Text      string                `json:"text,omitempty"`
	Shown     string                `json:"shown,omitempty"`
	ExpiresAt time.Time             `json:"expiresAt"`
}

type response struct {
	Agent meanwhile.Agent `json:"agent,omitzero"`
	Error string          `json:"error,omitempty"`
}

func encode(s state) ([]byte, error) {
	data, err := json.Marshal(s)
	if err != nil || len(data) <= compressAbove {
		return data, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func decode(data []byte) (s state, err error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return s, err
		}
		if data, err = io.ReadAll(io.LimitReader(r, maxDecoded)); err != nil {
			return s, err
		}
	}
	if elements(data) > maxElements {
		return s, errors.New("the message lists too much")
	}
	err = json.Unmarshal(data, &s)
	return s, err
}

// elements is at least the number of values in all the lists of valid JSON.
func elements(data []byte) (n int) {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[', c == '{', c == ',':
			n++
		case c == ':':
			n-- // the bracket or comma before it began a member
		}
	}
	return n
}
