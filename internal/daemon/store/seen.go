package store

import (
	"encoding/binary"
	"hash/fnv"
	"slices"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
)

// A row of the table seen holds a batch of an agent's event ids as a blob: the number of
// its backlog file, its place among that file's batches, and a hash of each id. So a fold
// adds to the end of an agent's rows, where single ids would each dirty another page.
// The rows of release 0.1.0 are single ids, as text, which sorts before any blob.
const (
	batchHead = 8 + 4
	hashSize  = 8
	// batchIDs keeps a row within its page.
	batchIDs = 100

	// keptIDs is how many of an agent's latest ids are remembered. It is well over what
	// can come between an event and its repeat: a full spool, or the end of a transcript read again.
	keptIDs = 10_000
	// maxHeldIDs is shared by the live agents, if they are too many for keptIDs each.
	maxHeldIDs = 2_000_000
	// maxPassing bounds recent.passing, which is emptied when it is full.
	maxPassing = 100
)

// hashOf is stored, and so can never change.
func hashOf(eventID []byte) uint64 {
	h := fnv.New64a()
	h.Write(eventID)
	return h.Sum64()
}

// appendBatches appends an agent and a batch for each row that hashes need.
func appendBatches(rows []any, agent string, file int64, hashes []uint64) []any {
	var place uint32
	for chunk := range slices.Chunk(hashes, batchIDs) {
		batch := binary.BigEndian.AppendUint64(make([]byte, 0, batchHead+hashSize*len(chunk)), uint64(file))
		batch = binary.BigEndian.AppendUint32(batch, place)
		for _, hash := range chunk {
			batch = binary.BigEndian.AppendUint64(batch, hash)
		}
		rows = append(rows, agent, batch)
		place++
	}
	return rows
}

// ids is an agent's latest event ids.
type ids struct {
	hashes []uint64 // oldest first
	// single says that the database has earlier ones, from release 0.1.0.
	single bool
}

// recent is the ids in memory, by agent. An agent's are passing from when
// they are read until a commit shows that it is live.
type recent struct{ live, passing map[string]*ids }

func (r *recent) of(agent string) *ids {
	if held := r.live[agent]; held != nil {
		return held
	}
	return r.passing[agent]
}

func (r *recent) forget(agent string) {
	delete(r.live, agent)
	delete(r.passing, agent)
}

// share is how many ids to hold for one agent.
func (r *recent) share() int { return min(keptIDs, maxHeldIDs/max(1, len(r.live))) }

// take follows a commit.
func (r *recent) take(agents []*core.Agent, keys []engine.EventKey) {
	for _, a := range agents {
		held := r.of(a.ID)
		r.forget(a.ID)
		if held != nil && a.EndedAt.IsZero() {
			r.live[a.ID] = held
		}
	}
	share := r.share()
	for _, key := range keys {
		held := r.of(key.Agent)
		if held == nil {
			continue
		}
		// The memory of those that are cut off goes when append next copies.
		held.hashes = append(held.hashes[max(0, len(held.hashes)+1-share):], hashOf([]byte(key.EventID)))
	}
}

// Seen implements engine.Journal, for an agent's latest ids.
func (s *Store) Seen(key engine.EventKey) (seen bool, err error) {
	held := s.recent.of(key.Agent)
	if held == nil {
		held, err = s.readIDs(key.Agent)
		if len(s.recent.passing) >= maxPassing {
			clear(s.recent.passing)
		}
		if err == nil {
			s.recent.passing[key.Agent] = held
		}
	}
	seen = slices.Contains(held.hashes, hashOf([]byte(key.EventID)))
	if !seen && held.single {
		err = s.isSeen.QueryRow(key.Agent, key.EventID).Scan(&seen)
	}
	return seen, err
}

// readIDs returns what it could read, even along with an error.
func (s *Store) readIDs(agent string) (*ids, error) {
	// The backlog first, since a fold moves ids from there to the database.
	held := &ids{hashes: s.backlog.seen(agent)}
	rows, err := s.latestSeen.Query(agent)
	if err != nil {
		return held, err
	}
	defer rows.Close()
	slices.Reverse(held.hashes)
	for !held.single && len(held.hashes) < s.recent.share() && rows.Next() {
		var row any
		if err := rows.Scan(&row); err != nil {
			return held, err
		}
		batch, isBatch := row.([]byte)
		held.single = !isBatch
		for end := len(batch); end >= batchHead+hashSize; end -= hashSize {
			held.hashes = append(held.hashes, binary.BigEndian.Uint64(batch[end-hashSize:]))
		}
	}
	slices.Reverse(held.hashes)
	return held, rows.Err()
}

// TrimIDs erases the event ids that are older than each agent's latest keptIDs.
func (s *Store) TrimIDs() error {
	const size = `sum(length(event) - ?1)`
	agents, err := query[string](s, `
		SELECT json_quote(id) FROM agents WHERE (SELECT `+size+` FROM seen WHERE agent = id AND event >= x'') >= ?2`, batchHead, keptIDs*hashSize)
	if err != nil {
		return err
	}
	for _, agent := range agents {
		_, err := s.db.Exec(`
			DELETE FROM seen WHERE agent = ?3 AND event < (SELECT max(event) FROM (
				SELECT event, `+size+` OVER (ORDER BY event DESC) kept FROM seen WHERE agent = ?3 AND event >= x'') WHERE kept >= ?2)`,
			batchHead, keptIDs*hashSize, agent)
		if err != nil {
			return err
		}
	}
	return nil
}
