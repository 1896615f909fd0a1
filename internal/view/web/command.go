package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// maxCommand leaves room for a steer of 8 KiB that JSON has escaped throughout.
const maxCommand = 64 << 10

type command struct {
	Agent string                `json:"agent"`
	Kind  meanwhile.CommandKind `json:"kind"`
	Text  string                `json:"text"`
}

// postCommand answers in plain text: what the command waits for, or why it is refused.
func (s *Server) postCommand(w http.ResponseWriter, r *http.Request) {
	var c command
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCommand)).Decode(&c); err != nil || c.Agent == "" {
		http.Error(w, "a command must be JSON that names an agent, with a message of at most 8 KiB", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	a, err := s.command(ctx, c)
	answer(w, s.view().Requested(a, c.Kind), err)
}

func (s *Server) command(ctx context.Context, c command) (meanwhile.Agent, error) {
	if err := s.listed(ctx, c.Agent); err != nil {
		return meanwhile.Agent{}, err
	}
	return s.Source.Command(ctx, wire.Exactly(c.Agent), c.Kind, c.Text)
}

// listed comes before a command, so that none is left with a daemon that hangs:
// it would run when the daemon wakes, after the page has said that it failed.
func (s *Server) listed(ctx context.Context, id string) error {
	snapshot, err := s.Source.Snapshot(ctx, wire.Query{All: true, Agent: id})
	if err != nil {
		return err
	}
	for _, a := range snapshot.Agents {
		if a.ID == id {
			return nil
		}
	}
	return errors.New("that agent is no longer listed")
}
