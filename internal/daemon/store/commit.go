package store

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
)

// A commit's record in the backlog is lines of three fields with tabs between
// them: one of these kinds, an agent's id, and a value. Ids and JSON hold
// neither tabs nor line breaks. Later releases must go on reading them.
const (
	lineHeader = "header" // a core.Header; no id
	lineAgent  = "agent"  // a core.Agent
	lineEnded  = "ended"  // after an ended agent's own line: Unix milliseconds, a tab, a meanwhile.Agent
	lineEntry  = "entry"  // a history.Entry
	lineSeen   = "seen"   // an event's id
)

// Commit implements engine.Journal. The commit is in the backlog until a Fold.
func (s *Store) Commit(c core.Changes, keys []engine.EventKey) (err error) {
	record := &s.record
	defer record.Reset()
	record.Write(make([]byte, frameSize))
	encoder := json.NewEncoder(record)
	write := func(fields ...string) {
		for _, field := range fields {
			record.WriteString(field)
		}
	}
	for _, a := range c.Agents {
		write(lineAgent, "\t", a.ID, "\t")
		err = errors.Join(err, encoder.Encode(a))
		if !a.EndedAt.IsZero() {
			write(lineEnded, "\t", a.ID, "\t", strconv.FormatInt(a.EndedAt.UnixMilli(), 10), "\t")
			err = errors.Join(err, encoder.Encode(a.Stored()))
		}
	}
	for i, e := range c.Entries {
		write(lineEntry, "\t", e.Agent, "\t")
		err = errors.Join(err, encoder.Encode(&c.Entries[i]))
	}
	for _, key := range keys {
		write(lineSeen, "\t", key.Agent, "\t", key.EventID, "\n")
		s.filter.add(key)
	}
	write(lineHeader, "\t\t")
	if err = errors.Join(err, encoder.Encode(c.Header)); err != nil {
		return err
	}
	return s.backlog.append(record.Bytes(), keys)
}
