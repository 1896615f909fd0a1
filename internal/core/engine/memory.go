package engine

import "github.com/meanwhile/meanwhile/internal/core"

// generationSize is the least number of event ids that a Memory remembers.
const generationSize = 50_000

// Memory is a Journal that keeps only the latest event ids, for an Engine
// whose agents do not outlive its process. The zero Memory is ready.
type Memory struct{ recent, older map[EventKey]bool }

// Seen implements Journal.
func (j *Memory) Seen(key EventKey) (bool, error) { return j.recent[key] || j.older[key], nil }

// Commit implements Journal.
func (j *Memory) Commit(_ core.Changes, keys []EventKey) error {
	for _, key := range keys {
		if j.recent == nil || len(j.recent) >= generationSize {
			j.older, j.recent = j.recent, map[EventKey]bool{}
		}
		j.recent[key] = true
	}
	return nil
}
