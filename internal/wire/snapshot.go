package wire

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/meanwhile/meanwhile"
)

// Query selects the agents of a snapshot.
type Query struct {
	All   bool
	Tree  string
	Agent string
	// After, if set, makes the call wait until one of those agents has changed since that revision.
	After *int64
	// Last, if set, keeps each answer for the next call with the same selection, so that
	// ended agents travel only when they change. The agents of such an answer must not be written to.
	Last *TaggedSnapshot
}

// TaggedSnapshot is a snapshot as it travels.
type TaggedSnapshot struct {
	meanwhile.Snapshot
	// Ended names the state of the ended agents. If the request named the same, they are left out.
	Ended string `json:"ended,omitempty"`
}

// Snapshot returns the agents that q selects.
func (c Client) Snapshot(ctx context.Context, q Query) (meanwhile.Snapshot, error) {
	params := url.Values{}
	if q.All {
		params.Set("all", "1")
	}
	if q.Tree != "" {
		params.Set("tree", q.Tree)
	}
	if q.Agent != "" {
		params.Set("agent", q.Agent)
	}
	if q.After != nil {
		params.Set("after", strconv.FormatInt(*q.After, 10))
	}
	if q.Last != nil {
		params.Set("ended", q.Last.Ended)
	}
	var s TaggedSnapshot
	err := c.do(ctx, http.MethodGet, Snapshot+"?"+params.Encode(), nil, &s)
	if err != nil || q.Last == nil {
		return s.Snapshot, err
	}
	if s.Ended != "" && s.Ended == q.Last.Ended {
		s.Agents = updated(q.Last.Agents, s.Agents)
	}
	*q.Last = s
	return s.Snapshot, nil
}

// updated returns agents with each of fresh in its place, or at the end if it is new.
func updated(agents, fresh []meanwhile.Agent) []meanwhile.Agent {
	places := make(map[string]int, len(fresh))
	for i := range fresh {
		places[fresh[i].ID] = i
	}
	agents = slices.Clone(agents)
	for i := range agents {
		if j, ok := places[agents[i].ID]; ok {
			agents[i] = fresh[j]
			delete(places, fresh[j].ID)
		}
	}
	for _, a := range fresh {
		if _, isNew := places[a.ID]; isNew {
			agents = append(agents, a)
		}
	}
	return agents
}
