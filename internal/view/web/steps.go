package web

import (
	"context"
	"strconv"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// maxSteps bounds the rows of a table, sub-steps included.
const maxSteps = 500

// table is the steps of a status file.
type table struct {
	File    string `json:"file"`
	Problem string `json:"problem,omitempty"`
	Rows    []step `json:"rows"`
	Omitted int    `json:"omitted,omitempty"`
	// Errors is the latest rows of the file's table of them.
	Errors    []failure `json:"errors,omitempty"`
	StartedAt int64     `json:"startedAt,omitempty"`
	// Later says that the file has passed to a later run, which is Owner's if that agent is listed.
	Later bool   `json:"later,omitempty"`
	Owner string `json:"owner,omitempty"`
}

type failure struct {
	At       int64  `json:"at"`
	Step     string `json:"step"`
	Error    string `json:"error"`
	Recovery string `json:"recovery"`
}

// step is a step or, without a number, a sub-step of the one before. Numbers may begin at 0.
type step struct {
	Number string `json:"number,omitempty"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Time   string `json:"time,omitempty"`
	Notes  string `json:"notes,omitempty"`
}

// loadTable scrubs every cell: a file that an agent wrote by hand has not
// been through meanwhile before.
func loadTable(v view.View, a meanwhile.Agent, scrubber *redact.Scrubber) *table {
	scrub := func(text string) string { return scrubber.Line(text, redact.FieldLimit) }
	t := &table{File: scrub(a.StatusFile), Rows: []step{}}
	file, err := steps.Load(a.StatusFile)
	if err != nil {
		t.Problem = scrub(err.Error())
		return t
	}
	add := func(s step) {
		if len(t.Rows) == maxSteps {
			t.Omitted++
			return
		}
		s.Name, s.Status, s.Notes = scrub(s.Name), scrub(s.Status), scrub(s.Notes)
		t.Rows = append(t.Rows, s)
	}
	for _, s := range file.Steps {
		row := step{Number: strconv.Itoa(s.Number), Name: s.Name, Status: string(s.Status), Notes: s.Notes}
		if s.Started != nil && s.Completed != nil {
			row.Time = v.Duration(s.Completed.Sub(*s.Started))
		}
		add(row)
		for _, sub := range s.SubSteps {
			add(step{Name: sub.Name, Status: string(sub.Status), Notes: sub.Detail})
		}
	}
	if file.Started != nil {
		t.StartedAt = millis(*file.Started)
	}
	for _, e := range file.Errors[max(0, len(file.Errors)-maxSteps):] {
		row := failure{Step: scrub(e.Step), Error: scrub(e.Error), Recovery: scrub(e.Recovery)}
		if e.Timestamp != nil {
			row.At = millis(*e.Timestamp)
		}
		t.Errors = append(t.Errors, row)
	}
	return t
}

// attribute says whose run t is. An agent's file passes to the next agent of its name.
func (s *Server) attribute(ctx context.Context, t *table, a meanwhile.Agent) {
	if a.EndedAt.IsZero() {
		return
	}
	t.Later = t.StartedAt > millis(a.EndedAt)
	snapshot, _ := s.Source.Snapshot(ctx, wire.Query{All: true}) // without it, the file's own date tells
	latest := a.StartedAt
	for _, other := range snapshot.Agents {
		if other.ID != a.ID && other.StatusFile == a.StatusFile && other.StartedAt.After(latest) {
			t.Later, t.Owner, latest = true, s.view().Title(other), other.StartedAt
		}
	}
}
