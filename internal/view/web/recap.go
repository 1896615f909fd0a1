package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
)

// recap is what happened in one session.
type recap struct {
	ID      string      `json:"id"`
	Heading string      `json:"heading"`
	Lines   []recapLine `json:"lines"`
	// Calls is the groups of calls that took longest.
	Calls []recapCalls `json:"calls"`
}

type recapLine struct {
	Text string `json:"text"`
	// Nested says that it is about the subagent named above it.
	Nested bool `json:"nested,omitempty"`
}

type recapCalls struct {
	Time   string `json:"time"`
	Count  int    `json:"count"`
	Failed int    `json:"failed"`
	Name   string `json:"name"`
}

// getRecap takes since=TIME.
func (s sessionRoutes) getRecap(w http.ResponseWriter, r *http.Request) {
	since, err := strconv.ParseInt(r.URL.Query().Get("since"), 10, 64)
	if err != nil {
		http.Error(w, "since must be a time in Unix milliseconds", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	all, err := s.sessions.Recap(ctx, time.UnixMilli(since))
	if err != nil {
		http.Error(w, redact.Plain(err.Error()), http.StatusBadGateway)
		return
	}
	out := []recap{}
	for _, session := range all.Sessions {
		out = append(out, newRecap(s.view(), session))
	}
	writeJSON(w, out)
}

func newRecap(v view.View, s history.Session) recap {
	out := recap{ID: s.ID, Lines: []recapLine{}, Calls: []recapCalls{}}
	for _, c := range s.Calls {
		took := v.Duration(time.Duration(c.DurationMs) * time.Millisecond)
		out.Calls = append(out.Calls, recapCalls{took, c.Count, c.Failed, redact.Plain(view.Join(c.Tool, c.About))})
	}
	s.Calls = nil // the page has a table for them
	lines := v.Recap(s)
	out.Heading = lines[0]
	for _, line := range lines[1:] {
		out.Lines = append(out.Lines, recapLine{strings.TrimSpace(line), strings.HasPrefix(line, "    ")})
	}
	return out
}
