package store

import (
	"encoding/json"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// notable picks the few entries that a recap reads: check-ins, steps, falling idle, and what took
	// a second or more. JSON escapes the quotes in an agent's words, so those cannot match. SQLite uses
	// the index only for this very expression: another one needs an index of another name.
	notable = `(CASE substr(entry, instr(entry, '"kind":"') + 8, 4) WHEN 'repo' THEN 1 WHEN 'step' THEN 1
		WHEN 'stat' THEN instr(entry, '"state":"idle"') WHEN 'tool' THEN entry GLOB '*"durationMs":[0-9][0-9][0-9][0-9]*' END)`
	// indexNotable needs no new schema version, since earlier releases keep an index up without knowing of it.
	indexNotable = `CREATE INDEX IF NOT EXISTS history_notable ON history (agent) WHERE ` + notable

	entryMs = `CAST(round(1000 * unixepoch(entry ->> 'at', 'subsec')) AS INTEGER)`
	isState = `entry ->> 'kind' = 'state'`
	// ofAgents takes their ids as a JSON array.
	ofAgents = `history WHERE agent IN (SELECT value FROM json_each(?1)) AND ` + notable

	recapCalls    = 8
	recapCheckins = 3
)

// Window is the time that a recap covers.
type Window struct{ Since, Until time.Time }

// life is an agent as the database has it.
type life struct {
	ID string
	// Ended is nil while it is live.
	Ended   *meanwhile.Agent
	PhaseMs map[string]int64
	// Earlier says that its history begins before the window.
	Earlier bool
}

// lives returns the agents that are live or ended within w.
func (s *Store) lives(w Window) ([]life, error) {
	return query[life](s, `
		SELECT json_object('id', id, 'ended', json(view), 'phaseMs', state -> '$.tally.phaseMs', 'earlier',
			json(iif((SELECT `+entryMs+` FROM history WHERE agent = id ORDER BY seq LIMIT 1) >= ?1, 'false', 'true')))
		FROM agents WHERE ended_at IS NULL OR ended_at >= ?1`, w.Since.UnixMilli())
}

// phasesWithin is Tally.PhaseMs for the part of an agent's life that is in w, by the wall clock.
func (s *Store) phasesWithin(w Window, agent string) (map[string]int64, error) {
	sums, err := query[map[string]int64](s, `
		WITH spans AS (
			SELECT entry ->> 'state' state, entry ->> 'phase' phase, max(`+entryMs+`, ?2) began, lead(`+entryMs+`, 1, ?3) OVER (ORDER BY seq) ended
			FROM history WHERE agent = ?1 AND `+isState+` AND seq >= coalesce(
				(SELECT seq FROM history WHERE agent = ?1 AND `+isState+` AND `+entryMs+` < ?2 ORDER BY seq DESC LIMIT 1), 0))
		SELECT json_group_object(name, ms) FROM (
			SELECT iif(state = 'running', coalesce(phase, ''), state) name, sum(ended - began) ms
			FROM spans WHERE state IN ('running', 'needs-input') AND ended >= began GROUP BY name)`, agent, w.Since.UnixMilli(), w.Until.UnixMilli())
	if err != nil {
		return nil, err
	}
	return sums[0], nil
}

// idleWithin is the milliseconds of w for which an agent was idle.
func (s *Store) idleWithin(w Window, agent string) (int64, error) {
	sums, err := query[int64](s, `
		SELECT coalesce(sum(max(0, ended - began)), 0) FROM (
			SELECT max(`+entryMs+`, ?2) began, coalesce(
				(SELECT `+entryMs+` FROM history later WHERE agent = ?1 AND later.seq > history.seq AND `+isState+` ORDER BY later.seq LIMIT 1), ?3) ended
			FROM history WHERE agent = ?1 AND `+notable+` AND instr(entry, '"state":"idle"'))`, agent, w.Since.UnixMilli(), w.Until.UnixMilli())
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}

// callsWithin returns the longest groups of some agents' calls, with the time that they took in w.
func (s *Store) callsWithin(w Window, agents []string) ([]history.Calls, error) {
	ids, _ := json.Marshal(agents) // strings always encode
	return query[history.Calls](s, `
		WITH calls AS MATERIALIZED (
			SELECT entry ->> 'tool' tool, entry ->> 'about' about, entry ->> 'failed' failed, (entry ->> 'durationMs') - max(0, ?2 - `+entryMs+`) ms
			FROM `+ofAgents+` AND instr(entry, '"kind":"tool"'))
		SELECT json_object('tool', tool, 'about', about, 'count', count(*), 'failed', sum(failed), 'durationMs', sum(ms))
		FROM calls WHERE ms > 0 GROUP BY tool, about ORDER BY sum(ms) DESC, tool, about LIMIT ?3`, string(ids), w.Since.UnixMilli(), recapCalls)
}

// finding is a check-in or a failed step.
type finding struct {
	Agent  string
	Report *meanwhile.Report
	Step   *meanwhile.Step
}

// findingsWithin returns some agents' failed steps in w, each one's last check-in,
// and its latest few that found something, in the order of their recording.
func (s *Store) findingsWithin(w Window, agents []string) ([]finding, error) {
	ids, _ := json.Marshal(agents) // strings always encode
	return query[finding](s, `
		WITH entries AS MATERIALIZED (
			SELECT seq, agent, entry ->> 'kind' kind, entry ->> '$.report.found' IS NOT NULL found FROM `+ofAgents+`
			AND (instr(entry, '"kind":"report"') OR instr(entry, '"status":"FAILED"')) AND `+entryMs+` >= ?2),
		ranked AS (
			SELECT seq, kind, found, row_number() OVER latest place, sum(found) OVER latest finds FROM entries
			WINDOW latest AS (PARTITION BY agent, kind ORDER BY seq DESC))
		SELECT json_object('agent', agent, 'report', entry -> 'report', 'step', entry -> 'step') FROM ranked JOIN history USING (seq)
		WHERE kind = 'step' OR place = 1 OR found AND finds <= ?3 ORDER BY seq`, string(ids), w.Since.UnixMilli(), recapCheckins)
}
