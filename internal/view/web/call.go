package web

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// preview is what stopping a call would end. The page sends Call back as it
// came, so that only the call that the user saw is stopped.
type preview struct {
	Text string `json:"text"`
	Call string `json:"call"`
}

// callRoutes exist only for a source that can stop calls.
type callRoutes struct {
	*Server
	stopper stopcall.Source
}

// getCall takes agent=ID, and ends nothing.
func (s callRoutes) getCall(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	id := r.URL.Query().Get("agent")
	var call wire.CallPreview
	err := s.listed(ctx, id)
	if err == nil {
		call, err = s.stopper.CallToStop(ctx, wire.Exactly(id))
	}
	if err != nil {
		http.Error(w, redact.Plain(err.Error()), http.StatusConflict)
		return
	}
	// As a string, since a script's numbers would round a process's start time.
	data, _ := json.Marshal(call) // it came from JSON
	writeJSON(w, preview{stopcall.Warning(s.view(), call), string(data)})
}

// deleteCall takes the Call of a preview, and answers in plain text.
func (s callRoutes) deleteCall(w http.ResponseWriter, r *http.Request) {
	var call wire.CallPreview
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxPreview)).Decode(&call); err != nil || call.Agent == "" {
		http.Error(w, "to stop a call, send its preview", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	answer(w, stopcall.Done(call), s.stopper.StopCall(ctx, wire.Exactly(call.Agent), call))
}

// maxPreview leaves room for a call with thousands of processes.
const maxPreview = 1 << 20
