package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"github.com/meanwhile/meanwhile/internal/clock"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/engine"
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
	var saved Saved
	for key, into := range map[string]any{"header": &saved.Header, "anchor": &saved.Anchor} {
		values, err := query[json.RawMessage](s.db, `SELECT value FROM meta WHERE key = ?`, key)
		if err != nil {
			return Saved{}, err
		}
		if len(values) > 0 && json.Unmarshal(values[0], into) != nil {
			return Saved{}, errDamaged
		}
	}
	var err error
	saved.Agents, err = query[*core.Agent](s.db, `
		SELECT state FROM agents WHERE ended_at IS NULL UNION ALL
		SELECT * FROM (SELECT state FROM agents WHERE ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?)`, core.MaxEnded)
	return saved, err
}

// SaveAnchor stores the anchor of the awake times in later commits.
func (s *Store) SaveAnchor(a clock.Anchor) error { return exec(s.putMeta, "anchor", asJSON{a}) }

// Seen implements engine.Journal.
func (s *Store) Seen(key engine.EventKey) (seen bool, err error) {
	err = s.isSeen.QueryRow(key.Agent, key.EventID).Scan(&seen)
	return seen, err
}

// Commit implements engine.Journal.
func (s *Store) Commit(c core.Changes, keys []engine.EventKey) error {
	return s.transact(func(tx *sql.Tx) error {
		putAgent, putEntry, putSeen := tx.Stmt(s.putAgent), tx.Stmt(s.putEntry), tx.Stmt(s.putSeen)
		for _, a := range c.Agents {
			var endedAt, final any
			view := a.View()
			if view.State.Ended() {
				endedAt, final = view.EndedAt.UnixMilli(), asJSON{view}
			}
			if err := exec(putAgent, a.ID, view.Name, endedAt, final, asJSON{a}); err != nil {
				return err
			}
		}
		for _, e := range c.Entries {
			if err := exec(putEntry, e.Agent, asJSON{e}); err != nil {
				return err
			}
		}
		for _, key := range keys {
			if err := exec(putSeen, key.Agent, key.EventID); err != nil {
				return err
			}
		}
		return exec(tx.Stmt(s.putMeta), "header", asJSON{c.Header})
	})
}

func exec(stmt *sql.Stmt, args ...any) error {
	_, err := stmt.Exec(args...)
	return err
}

// query decodes a column of JSON.
func query[T any](db *sql.DB, statement string, args ...any) ([]T, error) {
	rows, err := db.Query(statement, args...)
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

// asJSON is a query argument that is stored as JSON text.
type asJSON struct{ v any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.v)
	return string(data), err
}
