package engine

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// MaxSteer is the limit on a steer or a question, in bytes.
const MaxSteer = 8 << 10

// Command queues a person's command and returns its agent. run, unless it is
// zero, must be the agent's StartedAt. shown, if set, is the text less the
// secrets that only its sender's environment knows.
func (e *Engine) Command(id string, run time.Time, kind meanwhile.CommandKind, text, shown string) (agent meanwhile.Agent, refusal error) {
	text = strings.TrimSpace(redact.Plain(text))
	switch {
	case len(text) > MaxSteer || len(shown) > 2*MaxSteer:
		return agent, errors.New("the message is over the limit of 8 KiB")
	case kind == meanwhile.CommandSteer && text == "":
		return agent, errors.New("a steer needs a message")
	case kind == meanwhile.CommandStop && text != "":
		return agent, errors.New("a stop takes no message")
	case text == "":
		shown = ""
	}
	err := e.Do(func(m *core.Machine, now core.Stamp) {
		agent, _ = m.Agent(id)
		if !run.IsZero() && !run.Equal(agent.StartedAt) {
			refusal = errors.New("that run of the agent is over")
			return
		}
		shown = redact.New(e.Environ, agent.Project).Line(cmp.Or(shown, text), redact.FieldLimit)
		refusal = m.Request(now, id, kind, text, shown)
		agent, _ = m.Agent(id)
	})
	// It is queued even so, and a person who was told otherwise would send it twice.
	if err != nil && e.Logf != nil {
		e.Logf("daemon: %v", err)
	}
	return agent, refusal
}
