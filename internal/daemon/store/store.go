// Package store is the daemon's journal: each agent's state, its history, and
// the ids of the events that made them. Commits go to a backlog, and are
// folded from there into SQLite.
package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// migrations[i] takes a database from schema version i to i+1. A released
// migration is never edited.
var migrations = [...]string{`
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE agents (
	key      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	ended_at INTEGER,       -- Unix milliseconds; NULL while live
	view     TEXT,          -- meanwhile.Agent, once ended
	state    TEXT NOT NULL  -- core.Agent
);
CREATE INDEX agents_by_end ON agents (ended_at);
CREATE TABLE history (
	seq   INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, since readers keep cursors
	agent TEXT NOT NULL,
	entry TEXT NOT NULL     -- history.Entry
);
CREATE INDEX history_by_agent ON history (agent);
CREATE TABLE seen (agent TEXT NOT NULL, event TEXT NOT NULL, PRIMARY KEY (agent, event)) WITHOUT ROWID;
`}

const maxReaders = 3

// Store is safe for concurrent use by one process, with one Commit, Seen or Forget at a time.
type Store struct {
	db            *sql.DB
	backlog       *backlog
	record, state bytes.Buffer // Commit's
	recent        recent
	folding       sync.Mutex
	readers       chan struct{} // holds a token for each query that runs

	isSeen, latestSeen, putMeta *sql.Stmt
}

// Open opens or creates the database. One from a newer release is refused
// and left as it is.
func Open(path string) (*Store, error) {
	// SQLite gives its side files the mode of this one.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	f.Close()
	// NORMAL survives the death of the process; a power cut may lose the
	// last commits, along with the agents that made them.
	const pragmas = "_pragma=synchronous(NORMAL)&_pragma=busy_timeout(2000)&_pragma=secure_delete(ON)&_txlock=immediate" +
		"&_pragma=temp_store(MEMORY)" // no history in /tmp
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: pragmas}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxReaders + 2) // one for Fold, and one for Seen, on which hooks wait
	db.SetMaxIdleConns(2)
	s := &Store{db: db, recent: recent{map[string]*ids{}, map[string]*ids{}}, readers: make(chan struct{}, maxReaders)}
	if err = s.migrate(); err == nil {
		err = s.prepare()
	}
	var folded int64
	if err == nil {
		folded, err = lastFolded(db.QueryRow)
	}
	if err == nil {
		s.backlog, err = findBacklog(path, folded)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Close folds what it can, and closes the database.
func (s *Store) Close() error {
	defer s.backlog.close()
	return errors.Join(s.Fold(), s.db.Close())
}

// Corrupt reports whether err says that the database file is damaged.
func Corrupt(err error) bool {
	var e *sqlite.Error
	if errors.As(err, &e) {
		code := e.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, errDamaged)
}

var errDamaged = errors.New("a stored record is damaged")

func (s *Store) migrate() error {
	var version int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("written by a newer meanwhile (schema %d; this one knows %d): upgrade meanwhile", version, len(migrations))
	}
	if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		err := s.transact(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d;", migrations[version], version+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	_, _ = s.db.Exec(indexNotable) // without it, as on a full disk, a recap is only slower
	return nil
}

func (s *Store) prepare() (err error) {
	for stmt, query := range map[**sql.Stmt]string{
		&s.isSeen:     `SELECT EXISTS (SELECT 1 FROM seen WHERE agent = ? AND event = ?)`,
		&s.latestSeen: `SELECT event FROM seen WHERE agent = ? ORDER BY event DESC`,
		&s.putMeta:    `INSERT OR REPLACE INTO meta VALUES (?, ?)`,
	} {
		if *stmt, err = s.db.Prepare(query); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) transact(f func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := f(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already
		return err
	}
	return tx.Commit()
}
