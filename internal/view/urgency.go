package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
)

func needsUser(a meanwhile.Agent) bool { return a.State == meanwhile.StateNeedsInput }

// The degrees of urgency. From unknown up, an agent needs a look.
const (
	calm = iota
	explained
	unknown
	signalled
	turnOver
	turnFailed
	needed
)

func urgency(a meanwhile.Agent) int {
	switch {
	case needsUser(a):
		return needed
	case YourTurn(a) && a.State == meanwhile.StateFailed:
		return turnFailed
	case YourTurn(a):
		return turnOver
	}
	most := calm
	for _, s := range a.Signals {
		switch {
		case Notable(a, s):
			most = signalled
		case Unknown(s) && a.State == meanwhile.StateRunning:
			most = max(most, unknown)
		case !inBackground(a, s):
			most = max(most, explained)
		}
	}
	return most
}

// Signalled reports whether a has a signal that deserves a look.
func Signalled(a meanwhile.Agent) bool {
	return slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool { return Notable(a, s) })
}

// Unseen reports whether the most to be said of a is that it is in a long call of which nothing can be seen.
func Unseen(a meanwhile.Agent) bool { return urgency(a) == unknown }

func urgentFirst(agents []meanwhile.Agent) []meanwhile.Agent {
	agents = slices.Clone(agents)
	slices.SortStableFunc(agents, func(x, y meanwhile.Agent) int {
		return pressure{urgency(x), waitingSince(x)}.compare(pressure{urgency(y), waitingSince(y)})
	})
	return agents
}

// pressure is an agent's claim on the user's attention.
type pressure struct {
	rank  int
	since time.Time
}

func pressureOf(a meanwhile.Agent) pressure { return pressure{rank(a), waitingSince(a)} }

// compare puts the higher rank first, and then the longer wait.
func (p pressure) compare(q pressure) int { return cmp.Or(q.rank-p.rank, p.since.Compare(q.since)) }

// rank extends urgency below zero, for an agent that is not over.
func rank(a meanwhile.Agent) int {
	if !a.StaleSince.IsZero() || Idle(a) && urgency(a) == calm {
		return -1
	}
	return urgency(a)
}

func needingALook(agents []meanwhile.Agent) (n int) {
	for _, a := range agents {
		if urgency(a) >= unknown {
			n++
		}
	}
	return n
}
