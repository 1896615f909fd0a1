package store

import (
	"bytes"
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
	linePatch  = "patch"  // a core.Agent, as a patch to the one before it in the same file
	lineEnded  = "ended"  // after an ended agent's own line: Unix milliseconds, a tab, a meanwhile.Agent
	lineEntry  = "entry"  // a history.Entry
	lineSeen   = "seen"   // an event's id
)

// Commit implements engine.Journal. The commit is in the backlog until a Fold.
func (s *Store) Commit(c core.Changes, keys []engine.EventKey) error {
	err := s.backlog.append(keys, func(states map[string][]byte) ([]byte, error) { return s.encode(c, keys, states) })
	if err == nil {
		s.recent.take(c.Agents, keys)
	}
	return err
}

// encode returns a commit's record after room for its frame, and brings states up to date.
func (s *Store) encode(c core.Changes, keys []engine.EventKey, states map[string][]byte) (_ []byte, err error) {
	record := &s.record
	record.Reset()
	record.Write(make([]byte, frameSize))
	encoder, stateEncoder := json.NewEncoder(record), json.NewEncoder(&s.state)
	write := func(fields ...string) {
		for _, field := range fields {
			record.WriteString(field)
		}
	}
	for _, a := range c.Agents {
		s.state.Reset()
		err = errors.Join(err, stateEncoder.Encode(a))
		state, before := bytes.TrimSpace(s.state.Bytes()), states[a.ID]
		if before == nil {
			write(lineAgent, "\t", a.ID, "\t")
			record.Write(state)
		} else {
			write(linePatch, "\t", a.ID, "\t")
			record.Write(appendPatch(record.AvailableBuffer(), before, state))
		}
		write("\n")
		states[a.ID] = append(before[:0], state...)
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
	}
	write(lineHeader, "\t\t")
	err = errors.Join(err, encoder.Encode(c.Header))
	return record.Bytes(), err
}
