package core

import "time"

const (
	maxCycle = 5
	// repeatRounds is how often a cycle must come out the same. Three rounds
	// in a row happen in ordinary work, such as a short poll.
	repeatRounds = 5
	failingCalls = 4
)

// streak finds runs in the sequence of finished calls.
type streak struct {
	// Recent is the latest calls, newest last.
	Recent []finished `json:"recent,omitempty"`
	// Runs[k] is about cycles of k+1 calls.
	Runs     [maxCycle]run `json:"runs,omitzero"`
	Failures int           `json:"failures,omitempty"`
}

type finished struct {
	// Key is empty for a call that cannot be compared.
	Key   string        `json:"key,omitempty"`
	Since time.Duration `json:"since"`
}

// run counts the calls in a row that equal the call one cycle before them.
type run struct {
	Matches int           `json:"matches,omitempty"`
	Since   time.Duration `json:"since,omitempty"`
}

func (s *streak) add(c *call) {
	switch {
	case c.Failed:
		s.Failures++
	case c.Ended:
		s.Failures = 0
	}
	next := finished{Since: c.Since}
	if c.Input != "" && c.Result != "" {
		next.Key = c.Tool + c.Input + c.Result
	}
	for k := range s.Runs {
		r, i := &s.Runs[k], len(s.Recent)-1-k
		if i < 0 || next.Key == "" || s.Recent[i].Key != next.Key {
			*r = run{}
			continue
		}
		r.Matches++
		if r.Matches == 1 {
			r.Since = s.Recent[i].Since
		}
	}
	s.Recent = append(s.Recent, next)
	s.Recent = s.Recent[max(0, len(s.Recent)-maxCycle):]
}

// repeating returns the shortest cycle that has gone round often enough.
func (s *streak) repeating() (calls, rounds int, since time.Duration) {
	for k, r := range s.Runs {
		if n := r.Matches/(k+1) + 1; n >= repeatRounds {
			return k + 1, n, r.Since
		}
	}
	return 0, 0, 0
}
