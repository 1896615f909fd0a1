package store

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Current is an agent in the daemon's memory, whose tally is later than the stored one.
type Current struct {
	Agent meanwhile.Agent
	Tally history.Tally
}

// actor is an agent that was there within a window. It has only what a recap
// says of every agent, since a week may have thousands.
type actor struct {
	history.Member
	parent    string
	startedAt time.Time
	spent     meanwhile.Totals
	time      history.Time
	// earlier says that its history begins before the window, and active that it did something within it.
	earlier, active bool
}

func newActor(a *meanwhile.Agent) *actor {
	return &actor{
		Member: history.Member{ID: a.ID, Label: cmp.Or(a.Label, a.Name), State: a.State, Error: a.Error, Changes: a.Changes, CostUSD: a.CostUSD},
		parent: a.Parent, startedAt: a.StartedAt,
		spent: meanwhile.Totals{InputTokens: a.InputTokens, CachedTokens: a.CachedTokens, OutputTokens: a.OutputTokens},
	}
}

func (a *actor) spend(phaseMs map[string]int64) {
	for phase, ms := range phaseMs {
		a.time.Add(phase, ms)
		a.active = true
	}
}

// Recap returns the sessions that were active in w, without their labels.
func (s *Store) Recap(w Window, current map[string]Current) (history.Recap, error) {
	_ = s.Fold() // on a full disk, the older history can still be read
	s.readers <- struct{}{}
	defer func() { <-s.readers }()
	r := reading{w, s.db, map[string]*sql.Stmt{}}
	defer r.close()

	recap := history.Recap{Since: w.Since, Until: w.Until}
	actors, err := r.actors(current)
	if err != nil {
		return recap, err
	}
	trees := map[*actor][]*actor{}
	for _, a := range actors {
		if a.active {
			root := rootOf(a, actors)
			trees[root] = append(trees[root], a)
		}
	}
	recap.Sessions = make([]history.Session, 0, len(trees))
	for root, tree := range trees {
		main := current[root.ID].Agent
		if main.ID == "" {
			if main, err = r.ended(root.ID); err != nil {
				return recap, err
			}
		}
		if main.ID == "" {
			continue // it has just been forgotten, or has come back
		}
		session, err := r.session(main, root, tree)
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

// ended returns an agent that has ended, or else the zero Agent.
func (r *reading) ended(id string) (a meanwhile.Agent, err error) {
	var damage error
	err = r.each(`SELECT view FROM agents WHERE id = ? AND view IS NOT NULL`, []any{id}, func(row []string) bool {
		damage = decode(row[0], &a)
		return false
	})
	a.YourTurnSince = time.Time{} // it can no longer be attended to
	return a, errors.Join(err, damage)
}

// lives returns the agents that are live or ended within the window, but without the time of the earlier ones.
func (r *reading) lives(current map[string]Current) (map[string]*actor, error) {
	actors := map[string]*actor{}
	var damage error
	err := r.each(`
		SELECT id, view, state, (SELECT entry FROM history WHERE agent = id ORDER BY seq LIMIT 1)
		FROM agents WHERE ended_at IS NULL OR ended_at >= ?`, []any{r.Since.UnixMilli()}, func(row []string) bool {
		id, view, state, first := row[0], row[1], row[2], row[3]
		c, inMemory := current[id]
		if !inMemory {
			if view == "" {
				return true // it has only just started
			}
			damage = errors.Join(decode(view, &c.Agent), decode(cmp.Or(gjson.Get(state, "tally").Raw, "{}"), &c.Tally))
		}
		a := newActor(&c.Agent)
		a.earlier = first == "" || dateOf(first) < r.Since.UnixMilli()
		a.active = !a.earlier || a.State.Ended() && !c.Agent.EndedAt.Before(r.Since)
		if !a.earlier {
			a.spend(c.Tally.PhaseMs)
		}
		actors[id] = a
		return damage == nil
	})
	return actors, errors.Join(err, damage)
}

// actors returns the agents that were there in the window, and their ancestors.
func (r *reading) actors(current map[string]Current) (map[string]*actor, error) {
	actors, err := r.lives(current)
	if err != nil {
		return nil, err
	}
	var parents []string
	for id, a := range actors {
		parents = append(parents, a.parent)
		if a.earlier {
			phaseMs, err := r.phases(id)
			if err != nil {
				return nil, err
			}
			a.spend(phaseMs)
		}
	}
	// A background child may outlive its parent.
	for i := 0; i < len(parents); i++ {
		id := parents[i]
		if id == "" || actors[id] != nil {
			continue
		}
		ended, err := r.ended(id)
		if err != nil {
			return nil, err
		}
		if ended.ID != "" {
			actors[id], parents = newActor(&ended), append(parents, ended.Parent)
			actors[id].earlier = true
		}
	}
	return actors, nil
}

// rootOf stops at an agent whose parent has been forgotten.
func rootOf(a *actor, actors map[string]*actor) *actor {
	for range len(actors) {
		if actors[a.parent] == nil {
			break
		}
		a = actors[a.parent]
	}
	return a
}

func (r *reading) session(main meanwhile.Agent, root *actor, tree []*actor) (history.Session, error) {
	tree = slices.DeleteFunc(tree, func(a *actor) bool { return a == root })
	slices.SortFunc(tree, func(a, b *actor) int { return cmp.Or(a.startedAt.Compare(b.startedAt), cmp.Compare(a.ID, b.ID)) })
	session := history.Session{ID: root.ID, Agent: main, Agents: make([]history.Member, 0, 1+len(tree))}
	var ids []string
	var sum meanwhile.Totals
	for _, a := range slices.Insert(tree, 0, root) {
		ids = append(ids, a.ID)
		session.Agents = append(session.Agents, a.Member)
		session.WholeSession = session.WholeSession || a.earlier
		session.Time.ModelMs += a.time.ModelMs
		session.Time.CallsMs += a.time.CallsMs
		session.Time.WaitingMs += a.time.WaitingMs
		sum.InputTokens += a.spent.InputTokens
		sum.CachedTokens += a.spent.CachedTokens
		sum.OutputTokens += a.spent.OutputTokens
		sum.CostUSD += a.CostUSD
	}
	// Release 0.1.0 kept no totals for a tree.
	session.Totals = cmp.Or(main.Session, sum)
	if since := main.YourTurnSince; main.State == meanwhile.StateFailed && !since.IsZero() {
		session.Time.WaitingMs += max(0, min(r.Until.Sub(since), r.Until.Sub(r.Since))).Milliseconds()
	}
	account, err := r.account(ids)
	if err == nil {
		err = account.fill(&session)
	}
	return session, err
}
