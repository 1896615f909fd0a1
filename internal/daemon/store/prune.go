package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// EndedBefore returns the ids of up to limit agents that ended before t.
func (s *Store) EndedBefore(t time.Time, limit int) ([]string, error) {
	return query[string](s, `SELECT json_quote(id) FROM agents WHERE ended_at < ? LIMIT ?`, t.UnixMilli(), limit)
}

// Forget erases ended agents with all their history.
func (s *Store) Forget(ids []string) error {
	// Or the backlog would bring them back.
	if err := s.Fold(); err != nil {
		return err
	}
	for _, id := range ids {
		s.recent.forget(id)
	}
	list, _ := json.Marshal(ids) // strings always encode
	const ended = `(SELECT id FROM agents WHERE ended_at IS NOT NULL AND id IN (SELECT value FROM json_each(?)))`
	return s.transact(func(tx *sql.Tx) error {
		// A few rows at a time: SQLite keeps in memory every page that one statement changes.
		for _, statement := range []string{
			`DELETE FROM history WHERE seq IN (SELECT seq FROM history WHERE agent IN ` + ended + ` LIMIT 1000)`,
			`DELETE FROM seen WHERE (agent, event) IN (SELECT agent, event FROM seen WHERE agent IN ` + ended + ` LIMIT 1000)`,
			`DELETE FROM agents WHERE id IN ` + ended,
		} {
			if err := exhaust(tx, statement, string(list)); err != nil {
				return err
			}
		}
		return nil
	})
}

// exhaust runs statement until it changes no row.
func exhaust(tx *sql.Tx, statement string, args ...any) error {
	for {
		result, err := tx.Exec(statement, args...)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); err != nil || n == 0 {
			return err
		}
	}
}

// Trim erases up to limit of the oldest entries from before t, which after a
// Forget are those of long-lived agents, and returns how many.
func (s *Store) Trim(t time.Time, limit int) (int64, error) {
	result, err := s.db.Exec(`
		DELETE FROM history WHERE seq IN (SELECT seq FROM history ORDER BY seq LIMIT ?) AND unixepoch(entry ->> 'at') < ?`, limit, t.Unix())
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Scrub leaves no copy of erased rows in the write-ahead log. The database
// itself overwrites them as they are deleted.
func (s *Store) Scrub() error {
	var busy bool
	var pages int
	err := s.db.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &pages)
	if busy {
		return errors.New("a reader of the database keeps a copy of erased rows in its write-ahead log; once it has gone, `meanwhile daemon stop` removes that")
	}
	return err
}
