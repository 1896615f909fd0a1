package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// maxEntries is how much of a long thread one answer has.
const maxEntries = 5000

// thread is an agent's history, from which the page also draws its lane.
type thread struct {
	Entries []entry `json:"entries"`
	// Earlier and Later say that entries were left out before or after these.
	Earlier bool    `json:"earlier,omitempty"`
	Later   bool    `json:"later,omitempty"`
	Shares  []share `json:"shares"`
	Steps   *table  `json:"steps,omitempty"`
}

type entry struct {
	Seq  int64  `json:"seq"`
	At   int64  `json:"at"`
	Kind string `json:"kind"`
	// Phase is the phase or state that begins here, if one does.
	Phase string `json:"phase,omitempty"`
	Text  string `json:"text,omitempty"`
	Card  *card  `json:"card,omitempty"`
	// Failed is for a call that failed and a command that expired.
	Failed bool `json:"failed,omitempty"`
}

// share is the time that an agent has spent in one phase.
type share struct {
	Phase string `json:"phase"`
	Name  string `json:"name"`
	Ms    int64  `json:"ms"`
	Time  string `json:"time"`
}

// getThread takes agent=ID, after=SEQ, before=SEQ, and steps=1 to read its status file too.
// Of too many entries it answers with the last, or with oldest=1 the first.
func (s *Server) getThread(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	q := r.URL.Query()
	after, err := strconv.ParseInt(cmp.Or(q.Get("after"), "0"), 10, 64)
	if err != nil {
		http.Error(w, "after must be the number of an entry", http.StatusBadRequest)
		return
	}
	before, err := strconv.ParseInt(cmp.Or(q.Get("before"), "0"), 10, 64)
	if err != nil {
		http.Error(w, "before must be the number of an entry", http.StatusBadRequest)
		return
	}
	part, oldest := history.Range{After: after, Before: max(before, 0), Last: maxEntries}, q.Get("oldest") == "1"
	if oldest {
		part.First, part.Last = maxEntries, 0
	}
	t, err := s.Source.ThreadPart(ctx, wire.Exactly(q.Get("agent")), part)
	if err != nil {
		http.Error(w, redact.Plain(err.Error()), http.StatusBadGateway)
		return
	}
	v := s.view()
	out := thread{Entries: make([]entry, 0, len(t.History)), Earlier: t.More && !oldest, Later: t.More && oldest, Shares: shares(v, t.Tally)}
	for _, e := range t.History {
		out.Entries = append(out.Entries, newEntry(v, t.Agent, e))
	}
	if q.Get("steps") == "1" && t.StatusFile != "" {
		out.Steps = loadTable(v, t.Agent, redact.New(s.Environ, t.Project))
		s.attribute(ctx, out.Steps, t.Agent)
	}
	writeJSON(w, out)
}

func newEntry(v view.View, a meanwhile.Agent, e history.Entry) entry {
	out := entry{Seq: e.Seq, At: millis(e.At), Kind: string(e.Kind)}
	out.Failed = e.Failed || e.Command != nil && e.Command.State == meanwhile.CommandExpired
	switch {
	case e.Report != nil:
		r := *e.Report
		r.At = time.Time{} // an entry is sent once, so an age in it would go stale
		out.Card = newCard(v, a, r)
		return out
	case e.Command != nil && e.Command.Answer != "":
		out.Card = answerCard(v, *e.Command)
		return out
	case e.Kind == history.Aside:
		out.Kind = string(history.Remind) // a lane marks both ways to ask alike
	case e.Kind == history.State:
		out.Phase = cmp.Or(string(e.Phase), string(e.State))
	case e.Signal != nil:
		out.Kind = "signal"
		if view.Notable(a, *e.Signal) {
			out.Kind = "notable"
		}
	}
	out.Text = strings.Join(v.Entry(a, e), " ")
	return out
}

func shares(v view.View, t history.Tally) []share {
	out := []share{}
	for phase, ms := range t.PhaseMs {
		if d := time.Duration(ms) * time.Millisecond; d >= time.Second {
			out = append(out, share{redact.Plain(phase), v.PhaseName(phase), ms, v.Duration(d)})
		}
	}
	slices.SortFunc(out, func(a, b share) int { return cmp.Or(cmp.Compare(b.Ms, a.Ms), cmp.Compare(a.Phase, b.Phase)) })
	return out
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // fails only when the browser has gone
}
