package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"strconv"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// inRange takes an agent, two Seqs and a kind. Searching the text first spares most entries the parsing.
	inRange = ` FROM history WHERE agent = ?1 AND seq > ?2 AND seq < ?3 AND (?4 = '' OR instr(entry, json_quote(?4)) AND entry ->> 'kind' = ?4)`

	batchBytes = 512 << 10
)

// Bound turns r's First or Last into Seqs, and reports whether that leaves entries
// out. The result takes in nothing that is recorded later.
func (s *Store) Bound(agent string, r history.Range) (_ history.Range, more bool, err error) {
	_ = s.Fold() // on a full disk, the older history can still be read
	s.readers <- struct{}{}
	defer func() { <-s.readers }()
	last, err := s.LastSeq()
	if err != nil {
		return r, false, err
	}
	r.Before = min(cmp.Or(r.Before, math.MaxInt64), last+1)
	order, count, edge := `ASC`, r.First, &r.Before
	if r.Last > 0 {
		order, count, edge = `DESC`, r.Last, &r.After
	}
	r.First, r.Last = 0, 0
	if count == 0 {
		return r, false, nil
	}
	err = s.db.QueryRow(`SELECT seq`+inRange+` ORDER BY seq `+order+` LIMIT 1 OFFSET ?5`, agent, r.After, r.Before, string(r.Kind), count).Scan(edge)
	if errors.Is(err, sql.ErrNoRows) {
		return r, false, nil
	}
	return r, err == nil, err
}

// Entries yields the entries in a Range from Bound, as JSON with commas between. Each batch
// lasts until the next, and the database is free between them. An error comes last.
func (s *Store) Entries(agent string, r history.Range) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var batch []byte
		var err error
		for r, comma := r, ""; ; comma = "," {
			batch, r.After, err = s.appendEntries(batch[:0], comma, agent, r)
			if !yield(batch, err) || err != nil || len(batch) < batchBytes {
				return
			}
		}
	}
}

// appendEntries stops once batch has batchBytes, and returns the Seq that it got to.
func (s *Store) appendEntries(batch []byte, comma, agent string, r history.Range) (_ []byte, seq int64, err error) {
	s.readers <- struct{}{}
	defer func() { <-s.readers }()
	rows, err := s.db.Query(`SELECT seq, entry`+inRange+` ORDER BY seq`, agent, r.After, r.Before, string(r.Kind))
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	var entry sql.RawBytes
	for ; len(batch) < batchBytes && rows.Next(); comma = "," {
		if err := rows.Scan(&seq, &entry); err != nil {
			return nil, 0, err
		}
		if !json.Valid(entry) || entry[0] != '{' {
			return nil, 0, errDamaged
		}
		batch = append(append(batch, comma...), `{"seq":`...)
		batch = append(append(strconv.AppendInt(batch, seq, 10), ','), entry[1:]...)
	}
	return batch, seq, rows.Err()
}
