package store

import (
	"database/sql"
	"errors"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Ended returns the latest ended agents whose id begins with ref or whose
// name is ref, at most limit of them. An agent whose id is ref comes alone.
func (s *Store) Ended(ref string, limit int) ([]meanwhile.Agent, error) {
	// Each page of a thread asks by id, and the search reads every agent.
	exact, err := query[meanwhile.Agent](s, `SELECT view FROM agents WHERE id = ? AND ended_at IS NOT NULL`, ref)
	if err != nil || len(exact) > 0 {
		return exact, err
	}
	return query[meanwhile.Agent](s, `
		SELECT view FROM agents WHERE ended_at IS NOT NULL AND (instr(id, ?1) = 1 OR view ->> 'name' = ?1)
		ORDER BY ended_at DESC LIMIT ?2`, ref, limit)
}

// Tally returns an agent's totals as of the last commit.
func (s *Store) Tally(agent string) (history.Tally, error) {
	tallies, err := query[history.Tally](s, `SELECT coalesce(state -> 'tally', '{}') FROM agents WHERE id = ?`, agent)
	if len(tallies) == 0 {
		return history.Tally{}, err
	}
	return tallies[0], err
}

// EndedStats totals the ended agents that were asked or could have been, as history.Stats.Add does the live ones.
func (s *Store) EndedStats() ([]history.Group, error) {
	return query[history.Group](s, `
		SELECT json_object('harness', harness, 'model', model, 'agents', count(*),
			'sent', sum(sent - coalesce(asides ->> 'sent', 0)), 'answered', sum(answered - coalesce(asides ->> 'answered', 0)),
			'unanswered', sum(unanswered), 'resumed', sum(resumed), 'longestQuietMs', max(quiet),
			'asides', json_object('sent', sum(asides ->> 'sent'), 'answered', sum(asides ->> 'answered'), 'questions', sum(asides ->> 'questions'),
				'freshTokens', sum(asides ->> 'freshTokens'), 'cachedTokens', sum(asides ->> 'cachedTokens'), 'outputTokens', sum(asides ->> 'outputTokens')))
		FROM (SELECT state ->> 'harness' harness, state ->> 'model' model, state -> '$.tally.asides' asides,
				state ->> '$.checkin.askedCount' sent, state ->> '$.checkin.answeredCount' answered,
				state ->> '$.tally.unanswered' unanswered, state ->> '$.tally.resumed' resumed, state ->> '$.tally.longestQuietMs' quiet
			FROM agents WHERE ended_at IS NOT NULL)
		WHERE quiet > 0 OR sent > 0 OR asides ->> 'questions' > 0 GROUP BY harness, model`)
}

// Since returns up to limit entries of all agents after the given Seq.
func (s *Store) Since(after int64, limit int) ([]history.Entry, error) {
	type row struct {
		Agent string
		Entry history.Entry
	}
	rows, err := query[row](s, `
		SELECT json_object('agent', agent, 'entry', json_set(entry, '$.seq', seq)) FROM history WHERE seq > ? ORDER BY seq LIMIT ?`, after, limit)
	entries := make([]history.Entry, len(rows))
	for i, r := range rows {
		entries[i], entries[i].Agent = r.Entry, r.Agent
	}
	return entries, err
}

// LastSeq is the Seq of the latest entry that has been folded.
func (s *Store) LastSeq() (seq int64, err error) {
	err = s.db.QueryRow(`SELECT coalesce(max(seq), 0) FROM history`).Scan(&seq)
	return seq, err
}

// Cursor returns how far a reader of Since had got, and false if it never said.
func (s *Store) Cursor(reader string) (seq int64, found bool, err error) {
	err = s.db.QueryRow(`SELECT value FROM meta WHERE key = ?`, "cursor:"+reader).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, nil
	}
	return seq, err == nil, err
}

// SaveCursor stores how far a reader has got.
func (s *Store) SaveCursor(reader string, seq int64) error {
	return exec(s.putMeta, "cursor:"+reader, seq)
}

// RaisedBefore reports whether e's agent has an earlier signal of the same code: in
// its whole history, or with inTurn since it last started or was idle.
func (s *Store) RaisedBefore(e history.Entry, inTurn bool) (bool, error) {
	kinds, err := query[history.Kind](s, `
		SELECT entry -> 'kind' FROM history WHERE agent = ? AND seq < ?
		AND (entry ->> '$.signal.code' = ? OR ? AND (entry ->> 'kind' = 'start' OR entry ->> 'state' = 'idle'))
		ORDER BY seq DESC LIMIT 1`, e.Agent, e.Seq, string(e.Signal.Code), inTurn)
	return len(kinds) > 0 && kinds[0] == history.Signal, err
}
