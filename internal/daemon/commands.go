package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (d *daemon) postCommand(w http.ResponseWriter, r *http.Request) {
	var req wire.CommandRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&req); err != nil {
		http.Error(w, "the body must be a JSON command", http.StatusBadRequest)
		return
	}
	agent, err := d.command(req)
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	writeJSON(w, agent)
}

func (d *daemon) command(req wire.CommandRequest) (meanwhile.Agent, error) {
	agent, err := d.find(req.Agent)
	message := strings.TrimSpace(redact.Plain(req.Text))
	switch {
	case err != nil:
		return agent, err
	case len(message) > wire.MaxSteer:
		return agent, errors.New("the message is over the limit of 8 KiB")
	case (req.Kind == meanwhile.CommandSteer) != (message != ""):
		return agent, errors.New("a steer needs a message, and no other command takes one")
	}
	shown := redact.New(nil, agent.Project).Line(cmp.Or(req.Shown, message), redact.FieldLimit)
	var refusal error
	err = d.engine.Do(func(m *core.Machine, now core.Stamp) {
		if refusal = m.Request(now, agent.ID, req.Kind, message, shown); refusal == nil {
			agent, _ = m.Agent(agent.ID)
		}
	})
	return agent, cmp.Or(refusal, err)
}
