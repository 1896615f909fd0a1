package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Current is an agent in the daemon's memory, whose tally is later than the stored one.
type Current struct {
	Agent meanwhile.Agent
	Tally history.Tally
}

// actor is an agent that was there within a window.
type actor struct {
	meanwhile.Agent
	phaseMs map[string]int64
	earlier bool
}

// Recap returns the sessions that were active in w, without their labels.
func (s *Store) Recap(w Window, current map[string]Current) (history.Recap, error) {
	recap := history.Recap{Since: w.Since, Until: w.Until, Sessions: []history.Session{}}
	actors, err := s.actors(w, current)
	if err != nil {
		return recap, err
	}
	trees := map[*actor][]*actor{}
	for _, a := range actors {
		if len(a.phaseMs) > 0 || !a.earlier || a.State.Ended() && !a.EndedAt.Before(w.Since) {
			root := rootOf(a, actors)
			trees[root] = append(trees[root], a)
		}
	}
	for root, tree := range trees {
		session, err := s.session(w, root, tree)
		if err != nil {
			return recap, err
		}
		recap.Sessions = append(recap.Sessions, session)
	}
	latest := func(s history.Session) time.Time { return cmp.Or(s.Agent.EndedAt, s.Agent.YourTurnSince, w.Until) }
	slices.SortFunc(recap.Sessions, func(a, b history.Session) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), latest(b).Compare(latest(a)), cmp.Compare(a.ID, b.ID))
	})
	return recap, nil
}

func rank(s history.Session) int {
	switch {
	case slices.ContainsFunc(s.Agents, func(m history.Member) bool { return m.State == meanwhile.StateNeedsInput }):
		return 0
	case !s.Agent.YourTurnSince.IsZero():
		return 1
	}
	return 2
}

// actors returns the agents that were there in w, and their ancestors.
func (s *Store) actors(w Window, current map[string]Current) (map[string]*actor, error) {
	lives, err := s.lives(w)
	if err != nil {
		return nil, err
	}
	actors := make(map[string]*actor, len(lives))
	var parents []string
	for _, life := range lives {
		a := &actor{phaseMs: life.PhaseMs, earlier: life.Earlier}
		switch c, inMemory := current[life.ID]; {
		case inMemory:
			a.Agent, a.phaseMs = c.Agent, c.Tally.PhaseMs
		case life.Ended != nil:
			a.Agent = *life.Ended
			a.YourTurnSince = time.Time{} // it can no longer be attended to
		default:
			continue // it has only just started
		}
		if a.earlier {
			if a.phaseMs, err = s.phasesWithin(w, a.ID); err != nil {
				return nil, err
			}
		}
		actors[a.ID], parents = a, append(parents, a.Parent)
	}
	// A background child may outlive its parent.
	for i := 0; i < len(parents); i++ {
		id := parents[i]
		if id == "" || actors[id] != nil {
			continue
		}
		ended, err := query[meanwhile.Agent](s, `SELECT view FROM agents WHERE id = ? AND view IS NOT NULL`, id)
		if err != nil {
			return nil, err
		}
		for _, a := range ended {
			actors[id], parents = &actor{Agent: a, earlier: true}, append(parents, a.Parent)
		}
	}
	return actors, nil
}

// rootOf stops at an agent whose parent has been forgotten.
func rootOf(a *actor, actors map[string]*actor) *actor {
	for range len(actors) {
		if actors[a.Parent] == nil {
			break
		}
		a = actors[a.Parent]
	}
	return a
}

func (s *Store) session(w Window, root *actor, tree []*actor) (history.Session, error) {
	tree = slices.DeleteFunc(tree, func(a *actor) bool { return a == root })
	slices.SortFunc(tree, func(a, b *actor) int { return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.ID, b.ID)) })
	session := history.Session{ID: root.ID, Agent: root.Agent}
	var ids []string
	var sum meanwhile.Totals
	for _, a := range slices.Insert(tree, 0, root) {
		ids = append(ids, a.ID)
		session.Agents = append(session.Agents, history.Member{
			ID: a.ID, Label: cmp.Or(a.Label, a.Name), State: a.State, Error: a.Error, Changes: a.Changes, CostUSD: a.CostUSD,
		})
		session.WholeSession = session.WholeSession || a.earlier
		for phase, ms := range a.phaseMs {
			session.Time.Add(phase, ms)
		}
		sum.InputTokens += a.InputTokens
		sum.CachedTokens += a.CachedTokens
		sum.OutputTokens += a.OutputTokens
		sum.CostUSD += a.CostUSD
	}
	// Release 0.1.0 kept no totals for a tree.
	session.Totals = cmp.Or(root.Session, sum)

	idle, err := s.idleWithin(w, root.ID)
	if err != nil {
		return session, err
	}
	session.Time.WaitingMs += idle
	if since := root.YourTurnSince; root.State == meanwhile.StateFailed && !since.IsZero() {
		session.Time.WaitingMs += max(0, min(w.Until.Sub(since), w.Until.Sub(w.Since))).Milliseconds()
	}
	if session.Calls, err = s.callsWithin(w, ids); err != nil {
		return session, err
	}
	findings, err := s.findingsWithin(w, ids)
	for _, f := range findings {
		switch m := &session.Agents[slices.Index(ids, f.Agent)]; {
		case f.Report != nil:
			m.Checkins = append(m.Checkins, *f.Report)
		case f.Step != nil && !slices.Contains(m.FailedSteps, *f.Step):
			m.FailedSteps = append(m.FailedSteps, *f.Step)
		}
	}
	return session, err
}
