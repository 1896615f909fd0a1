package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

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

	isState = `instr(entry, '"kind":"state"')`

	recapCalls    = 8
	recapCheckins = 3
)

// Window is the time that a recap covers.
type Window struct{ Since, Until time.Time }

// overlap is the milliseconds of a span that are not before w.
func (w Window) overlap(fromMs, toMs int64) int64 { return toMs - max(fromMs, w.Since.UnixMilli()) }

// reading is one recap's pass over the database. It takes rows as they are stored and
// picks out their fields itself, since SQLite's functions for JSON take several times as long.
type reading struct {
	Window
	db       *sql.DB
	prepared map[string]*sql.Stmt
}

func (r *reading) close() {
	for _, stmt := range r.prepared {
		stmt.Close()
	}
}

// each visits the rows of a query, with "" for NULL, for as long as visit returns true.
func (r *reading) each(statement string, args []any, visit func(row []string) bool) error {
	if r.prepared[statement] == nil {
		stmt, err := r.db.Prepare(statement)
		if err != nil {
			return err
		}
		r.prepared[statement] = stmt
	}
	rows, err := r.prepared[statement].Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	row, values, into := make([]string, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i := range into {
		into[i] = &values[i]
	}
	for more := true; more && err == nil && rows.Next(); {
		err = rows.Scan(into...)
		for i, value := range values {
			row[i], _ = value.(string)
		}
		more = err == nil && visit(row)
	}
	return cmp.Or(err, rows.Err())
}

func decode(text string, into any) error {
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

// dateOf is an entry's time in Unix milliseconds.
func dateOf(entry string) int64 { return gjson.Get(entry, "at").Time().UnixMilli() }

// phases is Tally.PhaseMs for the part of an agent's life that is in the window, by the wall clock.
func (r *reading) phases(agent string) (map[string]int64, error) {
	sums, ended := map[string]int64{}, r.Until.UnixMilli()
	err := r.each(`SELECT entry FROM history WHERE agent = ? AND `+isState+` ORDER BY seq DESC`, []any{agent}, func(row []string) bool {
		began := dateOf(row[0])
		switch state, ms := gjson.Get(row[0], "state").Str, r.overlap(began, ended); {
		case ms < 0:
		case state == string(meanwhile.StateRunning):
			sums[gjson.Get(row[0], "phase").Str] += ms
		case state == string(meanwhile.StateNeedsInput):
			sums[state] += ms
		}
		ended = began
		return began >= r.Since.UnixMilli()
	})
	return sums, err
}

// account is what a session's notable entries say of the window. Its entries are not decoded yet.
type account struct {
	idleMs int64 // of the main agent
	calls  map[[2]string]history.Calls
	// By agent: its last check-in and its latest few that found something, and its failed steps.
	checkins, steps map[string][]string
}

// account reads the entries of some agents, of which the first is the main one.
func (r *reading) account(agents []string) (account, error) {
	a := account{calls: map[[2]string]history.Calls{}, checkins: map[string][]string{}, steps: map[string][]string{}}
	ids, _ := json.Marshal(agents) // strings always encode
	const statement = `
		SELECT agent, entry, iif(agent = ?2 AND ` + isState + `,
			(SELECT entry FROM history later WHERE agent = ?2 AND later.seq > history.seq AND ` + isState + ` ORDER BY later.seq LIMIT 1), NULL)
		FROM history WHERE agent IN (SELECT value FROM json_each(?1)) AND ` + notable + ` ORDER BY agent, seq`
	err := r.each(statement, []any{string(ids), agents[0]}, func(row []string) bool {
		agent, entry, nextState := row[0], row[1], row[2]
		switch at, kind := dateOf(entry), history.Kind(gjson.Get(entry, "kind").Str); {
		case kind == history.Tool:
			a.addCall(entry, r.overlap(at, at+gjson.Get(entry, "durationMs").Int()))
		case kind == history.State && agent == agents[0]:
			until := r.Until.UnixMilli()
			if nextState != "" {
				until = dateOf(nextState)
			}
			a.idleMs += max(0, r.overlap(at, until))
		case at < r.Since.UnixMilli():
		case kind == history.Report:
			a.addCheckin(agent, gjson.Get(entry, "report").Raw)
		case kind == history.Step && gjson.Get(entry, "step.status").Str == "FAILED":
			a.steps[agent] = append(a.steps[agent], gjson.Get(entry, "step").Raw)
		}
		return true
	})
	return a, err
}

func (a *account) addCall(entry string, ms int64) {
	if ms <= 0 {
		return
	}
	key := [2]string{gjson.Get(entry, "tool").Str, gjson.Get(entry, "about").Str}
	group := a.calls[key]
	group.Tool, group.About = key[0], key[1]
	group.Count++
	group.DurationMs += ms
	if gjson.Get(entry, "failed").Bool() {
		group.Failed++
	}
	a.calls[key] = group
}

func (a *account) addCheckin(agent, report string) {
	found := func(report string) bool { return gjson.Get(report, "found").Exists() }
	if report == "" {
		return
	}
	kept := a.checkins[agent]
	if n := len(kept); n > 0 && !found(kept[n-1]) {
		kept = kept[:n-1]
	}
	kept = append(kept, report)
	if len(kept) > recapCheckins && found(report) {
		kept = kept[1:]
	}
	a.checkins[agent] = kept
}

// fill adds the account to a session.
func (a *account) fill(session *history.Session) (err error) {
	session.Time.WaitingMs += a.idleMs
	calls := slices.SortedFunc(maps.Values(a.calls), func(x, y history.Calls) int {
		return cmp.Or(cmp.Compare(y.DurationMs, x.DurationMs), cmp.Compare(x.Tool, y.Tool), cmp.Compare(x.About, y.About))
	})
	session.Calls = append([]history.Calls{}, calls[:min(len(calls), recapCalls)]...)
	for i := range session.Agents {
		m := &session.Agents[i]
		for _, text := range a.checkins[m.ID] {
			var report meanwhile.Report
			err = errors.Join(err, decode(text, &report))
			m.Checkins = append(m.Checkins, report)
		}
		for _, text := range a.steps[m.ID] {
			var step meanwhile.Step
			err = errors.Join(err, decode(text, &step))
			if !slices.Contains(m.FailedSteps, step) {
				m.FailedSteps = append(m.FailedSteps, step)
			}
		}
	}
	return err
}
