package store

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/system/clock"
)

// Saved is what a daemon carries on from.
type Saved struct {
	Header core.Header
	Anchor clock.Anchor
	// Agents is the live ones and the latest ended ones.
	Agents []*core.Agent
}

// Load reads the state as of the last commit. Its cost does not grow with history.
func (s *Store) Load() (Saved, error) {
	if err := s.Fold(); err != nil {
		return Saved{}, err
	}
	var saved Saved
	for key, into := range map[string]any{"header": &saved.Header, "anchor": &saved.Anchor} {
		values, err := query[json.RawMessage](s, `SELECT value FROM meta WHERE key = ?`, key)
		if err != nil {
			return Saved{}, err
		}
		if len(values) > 0 && json.Unmarshal(values[0], into) != nil {
			return Saved{}, errDamaged
		}
	}
	var err error
	saved.Agents, err = query[*core.Agent](s, `
		SELECT state FROM agents WHERE ended_at IS NULL UNION ALL
		SELECT * FROM (SELECT state FROM agents WHERE ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?)`, core.MaxEnded)
	return saved, err
}

// SaveAnchor stores the anchor of the awake times in later commits.
func (s *Store) SaveAnchor(a clock.Anchor) error {
	data, _ := json.Marshal(a) // a string and a number
	return exec(s.putMeta, "anchor", string(data))
}

func exec(stmt *sql.Stmt, args ...any) error {
	_, err := stmt.Exec(args...)
	return err
}

// query decodes a column of JSON. It sees every commit, unless folding fails.
func query[T any](s *Store, statement string, args ...any) ([]T, error) {
	_ = s.Fold() // on a full disk, the older history can still be read
	s.readers <- struct{}{}
	defer func() { <-s.readers }()
	rows, err := s.db.Query(statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		var data sql.RawBytes
		var v T
		if err := rows.Scan(&data); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &v); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
		values = append(values, v)
	}
	return values, rows.Err()
}
