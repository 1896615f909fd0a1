package daemon

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (d *daemon) postCommand(w http.ResponseWriter, r *http.Request) {
	var req wire.CommandRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&req); err != nil {
		http.Error(w, "the body must be a JSON command", http.StatusBadRequest)
		return
	}
	agent, err := d.find(req.Agent, req.Tree)
	if err == nil {
		agent, err = d.engine.Command(agent.ID, time.Time{}, req.Kind, req.Text, req.Shown)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	writeJSON(w, agent)
}

func (d *daemon) postDismiss(w http.ResponseWriter, r *http.Request) {
	agent, err := d.find(r.URL.Query().Get("agent"), "")
	if err == nil {
		_ = d.engine.Do(func(m *core.Machine, now core.Stamp) { err = m.Dismiss(now, agent.ID) }) // it holds in memory even so
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	writeJSON(w, agent)
}
