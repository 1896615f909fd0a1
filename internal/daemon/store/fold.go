package store

import (
	"bytes"
	"database/sql"
	"io"
	"maps"
	"slices"
	"strings"
)

// rowsAtOnce is how many rows share one INSERT.
const rowsAtOnce = 50

// Unfolded delivers a token once a commit waits for Fold.
func (s *Store) Unfolded() <-chan struct{} { return s.backlog.waiting }

// Urgent delivers a token once the backlog is long, or a Fold has failed.
func (s *Store) Urgent() <-chan struct{} { return s.backlog.urgent }

// Fold moves every earlier commit from the backlog into the database. If it
// fails they stay where they are.
func (s *Store) Fold() error {
	s.folding.Lock()
	defer s.folding.Unlock()
	return s.backlog.drain(func(number int64, records io.Reader) error {
		f := fold{agents: map[string]*agentRow{}}
		if err := eachRecord(records, f.take); err != nil {
			return err
		}
		return s.transact(func(tx *sql.Tx) error {
			// A second daemon has folded it already, if the lock was deleted under this one.
			if folded, err := lastFolded(tx.QueryRow); err != nil || folded >= number {
				return err
			}
			if err := f.write(tx, number); err != nil {
				return err
			}
			return exec(tx.Stmt(s.putMeta), "folded", number)
		})
	})
}

// lastFolded is the number of the last file that reached the database.
func lastFolded(queryRow func(string, ...any) *sql.Row) (number int64, err error) {
	err = queryRow(`SELECT coalesce((SELECT value FROM meta WHERE key = 'folded'), 0)`).Scan(&number)
	return number, err
}

// fold is one file of the backlog on its way into the database. Of an agent's
// many states in it, only the last is kept.
type fold struct {
	agents  map[string]*agentRow
	entries []any // agent, entry, agent, entry...
	header  []byte
	spare   []byte // for the next patch to fill
}

type agentRow struct {
	id            string
	state         []byte
	endedAt, view any // nil while live
	seen          []uint64
}

func (f *fold) take(record []byte) {
	tab := []byte{'\t'}
	for line := range bytes.Lines(record) {
		kind, rest, _ := bytes.Cut(bytes.TrimSuffix(line, []byte{'\n'}), tab)
		id, value, _ := bytes.Cut(rest, tab)
		row := f.agents[string(id)]
		if row == nil {
			row = &agentRow{id: string(id)}
			f.agents[row.id] = row
		}
		switch string(kind) {
		case lineHeader:
			f.header = append(f.header[:0], value...)
		case lineAgent:
			row.state, row.endedAt, row.view = append(row.state[:0], value...), nil, nil
		case linePatch:
			if state, fits := appendPatched(f.spare[:0], row.state, value); fits {
				f.spare, row.state, row.endedAt, row.view = row.state, state, nil, nil
			}
		case lineEnded:
			at, view, _ := bytes.Cut(value, tab)
			row.endedAt, row.view = string(at), string(view)
		case lineEntry:
			f.entries = append(f.entries, row.id, string(value))
		case lineSeen:
			row.seen = append(row.seen, hashOf(value))
		}
	}
}

func (f *fold) write(tx *sql.Tx, number int64) error {
	var agents, seen, meta []any
	// In the order of the tables' keys, so that each page is visited once.
	for _, id := range slices.Sorted(maps.Keys(f.agents)) {
		row := f.agents[id]
		if row.state != nil {
			agents = append(agents, id, row.endedAt, row.view, row.state)
		}
		seen = appendBatches(seen, id, number, row.seen)
	}
	if f.header != nil {
		meta = []any{"header", string(f.header)}
	}
	// OR FAIL spares SQLite the means to undo one statement: an error undoes them all.
	for _, table := range []struct {
		statement, row string
		values         []any
	}{
		{`INSERT OR FAIL INTO agents (id, ended_at, view, state) VALUES ROWS
			ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at, view = excluded.view, state = excluded.state`,
			"(?, ?, ?, CAST(? AS TEXT))", agents},
		{`INSERT OR FAIL INTO history (agent, entry) VALUES ROWS`, "(?, ?)", f.entries},
		{`INSERT OR IGNORE INTO seen VALUES ROWS`, "(?, ?)", seen},
		{`INSERT OR REPLACE INTO meta VALUES ROWS`, "(?, ?)", meta},
	} {
		if err := insert(tx, table.statement, table.row, table.values); err != nil {
			return err
		}
	}
	return nil
}

// insert runs statement over values, with many a row in place of its word ROWS.
func insert(tx *sql.Tx, statement, row string, values []any) (err error) {
	columns := strings.Count(row, "?")
	var stmt *sql.Stmt // closed with tx
	for chunk := range slices.Chunk(values, rowsAtOnce*columns) {
		if n := len(chunk) / columns; stmt == nil || n < rowsAtOnce {
			if stmt, err = tx.Prepare(strings.Replace(statement, "ROWS", strings.Repeat(row+",", n-1)+row, 1)); err != nil {
				return err
			}
		}
		if err := exec(stmt, chunk...); err != nil {
			return err
		}
	}
	return nil
}
