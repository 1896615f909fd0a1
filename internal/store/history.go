package store

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/history"
)

// Ended returns the latest ended agents whose id begins with ref or whose
// name is ref, at most limit of them. An agent whose id is ref comes first.
func (s *Store) Ended(ref string, limit int) ([]meanwhile.Agent, error) {
	return query[meanwhile.Agent](s.db, `
		SELECT view FROM agents WHERE ended_at IS NOT NULL AND (instr(id, ?1) = 1 OR name = ?1)
		ORDER BY id = ?1 DESC, ended_at DESC LIMIT ?2`, ref, limit)
}

// History returns an agent's entries, oldest first.
func (s *Store) History(agent string) ([]history.Entry, error) {
	return query[history.Entry](s.db, `SELECT entry FROM history WHERE agent = ? ORDER BY seq`, agent)
}
