package store

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
)

// idJournal numbers the events of each agent.
type idJournal struct {
	*testing.T
	*Store
	path string
}

func newIDJournal(t *testing.T) *idJournal {
	j := &idJournal{T: t, path: filepath.Join(t.TempDir(), "journal.db")}
	j.reopen()
	t.Cleanup(func() { j.Close() })
	return j
}

func (j *idJournal) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j *idJournal) reopen() {
	if j.Store != nil {
		j.must(j.Close())
	}
	var err error
	j.Store, err = Open(j.path)
	j.must(err)
}

func (j *idJournal) want(agent string, n int, want bool) {
	j.Helper()
	if seen, err := j.Seen(engine.EventKey{Agent: agent, EventID: fmt.Sprint(n)}); seen != want || err != nil {
		j.Fatalf("event %d of %s is seen: %v, %v", n, agent, seen, err)
	}
}

// send commits the events from one number up to another, which must be new.
func (j *idJournal) send(a *core.Agent, from, to int) {
	j.Helper()
	var keys []engine.EventKey
	for n := from; n < to; n++ {
		j.want(a.ID, n, false)
		keys = append(keys, engine.EventKey{Agent: a.ID, EventID: fmt.Sprint(n)})
	}
	j.must(j.Commit(core.Changes{Agents: []*core.Agent{a}}, keys))
}

func (j *idJournal) stored() (bytes int) {
	j.must(j.db.QueryRow(`SELECT coalesce(sum(length(event)), 0) FROM seen`).Scan(&bytes))
	return bytes
}

func TestOnlyAnAgentsLatestIDsAreKept(t *testing.T) {
	const step, total = 250, 3 * keptIDs
	j := newIDJournal(t)
	j.send(&core.Agent{ID: "quiet"}, 0, 1)
	for n := 0; n < total; n += step {
		j.send(&core.Agent{ID: "busy"}, n, n+step)
		j.must(j.Fold())
	}
	j.must(j.TrimIDs())
	if held, stored := len(j.recent.live["busy"].hashes), j.stored(); held != keptIDs || stored > keptIDs*(hashSize+1) {
		t.Errorf("%d ids are held, and %d bytes stored", held, stored)
	}
	for range 2 {
		for n := total - keptIDs; n < total; n++ {
			j.want("busy", n, true)
		}
		j.want("busy", 0, false)
		j.want("quiet", 0, true)
		j.reopen()
	}
	// What was read back is in order, so the oldest is the next to go.
	j.send(&core.Agent{ID: "busy"}, total, total+1)
	j.want("busy", total-keptIDs, false)
	j.want("busy", total-keptIDs+1, true)
}

func TestTheSingleIDsOfTheFirstReleaseCountUntilTheyAreOld(t *testing.T) {
	j, a := newIDJournal(t), &core.Agent{ID: "a"}
	_, err := j.db.Exec(`INSERT INTO seen VALUES ('a', '0')`)
	j.must(err)
	j.send(a, 1, keptIDs)
	j.must(j.TrimIDs())
	j.reopen()
	j.want("a", 0, true)
	j.send(a, keptIDs, keptIDs+1)
	j.must(j.TrimIDs())
	j.want("a", 0, false)
	j.want("a", 1, true)
}

func TestAnEndedAgentsIDsLeaveMemoryAndCountUntilItIsForgotten(t *testing.T) {
	j := newIDJournal(t)
	j.send(&core.Agent{ID: "a"}, 0, 2)
	j.must(j.Fold())
	j.send(&core.Agent{ID: "a", EndedAt: time.Unix(1, 0)}, 2, 4)
	for n := range 3 * maxPassing {
		j.want(fmt.Sprint("unknown", n), 0, false)
	}
	if r := j.recent; len(r.live) > 0 || len(r.passing) > maxPassing {
		t.Errorf("%d live and %d passing agents are held", len(r.live), len(r.passing))
	}
	j.want("a", 0, true) // in the database
	j.want("a", 3, true) // in the backlog
	j.must(j.Forget([]string{"a"}))
	j.want("a", 3, false)
	if n := j.stored(); n > 0 {
		t.Errorf("%d bytes are left", n)
	}
}

func TestManyLiveAgentsShareTheMemoryForIDs(t *testing.T) {
	const agents = 1000
	j := newIDJournal(t)
	for n := range agents {
		j.send(&core.Agent{ID: fmt.Sprint(n)}, 0, 1)
	}
	j.send(&core.Agent{ID: "0"}, 1, keptIDs)
	if held := len(j.recent.live["0"].hashes); held != maxHeldIDs/agents {
		t.Errorf("%d ids are held", held)
	}
	j.want("0", keptIDs-1, true)
}
