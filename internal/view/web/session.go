package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Sessions is what a source adds if its sessions are on this machine, as a fleet's are not.
type Sessions interface {
	Dismiss(ctx context.Context, agent string) (meanwhile.Agent, error)
	Recap(ctx context.Context, since time.Time) (history.Recap, error)
}

// Jump goes to the terminal of an agent's session. The hint says what is left for the user to do.
type Jump func(ctx context.Context, agent string) (session meanwhile.Agent, hint string, err error)

type sessionRoutes struct {
	*Server
	sessions Sessions
}

// postDismiss takes agent=ID, and answers in plain text.
func (s sessionRoutes) postDismiss(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	session, err := s.sessions.Dismiss(ctx, wire.Exactly(r.URL.Query().Get("agent")))
	answer(w, "Dismissed "+s.view().Title(session)+".", err)
}

// postJump takes agent=ID, and answers in plain text.
func (s *Server) postJump(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	session, hint, err := s.Jump(ctx, wire.Exactly(r.URL.Query().Get("agent")))
	answer(w, strings.TrimSpace("Jumped to "+s.view().Title(session)+". "+redact.Plain(hint)), err)
}

// answer sends what was done, unless it was refused.
func answer(w http.ResponseWriter, done string, refusal error) {
	if refusal != nil {
		http.Error(w, redact.Plain(refusal.Error()), http.StatusConflict)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte(done))
}
