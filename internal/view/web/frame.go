package web

import (
	"encoding/json"
	"hash/fnv"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/view/stopcall"
)

// frame is one message of the stream. assets/types.js describes the same
// shapes to the page. Times are Unix milliseconds.
type frame struct {
	Now int64 `json:"now"`
	// Problem says why there is no data. The last frame without one then stands.
	Problem string  `json:"problem,omitempty"`
	Groups  []group `json:"groups,omitempty"`
	// Changed leaves out the agents that read as they did in the frame before.
	Changed []agent `json:"changed,omitempty"`
	Counts  counts  `json:"counts,omitzero"`
	// Recaps says that the source can give a recap.
	Recaps bool `json:"recaps,omitempty"`
}

// counts is the words for each count of sessions that is not zero.
type counts struct {
	Needed  string `json:"needed,omitempty"`
	Turn    string `json:"turn,omitempty"`
	Working string `json:"working,omitempty"`
}

// group is a repository, or else a project, on a host, with its agents' ids in the order to show.
type group struct {
	Name    string   `json:"name"`
	Project string   `json:"project"`
	Host    string   `json:"host"`
	IDs     []string `json:"ids"`
}

type agent struct {
	ID string `json:"id"`
	// Version changes when the agent does, and not as its timers tick, so that
	// the page knows when to ask for more of its thread.
	Version string `json:"version"`
	Depth   int    `json:"depth"`
	Name    string `json:"name"`
	Label   string `json:"label"`
	// Title is what it goes by, and Detail its type, and a session's branch and pane.
	Title  string `json:"title"`
	Detail string `json:"detail"`
	State  string `json:"state"`
	// Phase, which began at Since, is the state when there is no activity.
	Phase     string `json:"phase"`
	Since     int64  `json:"since"`
	StartedAt int64  `json:"startedAt"`
	EndedAt   int64  `json:"endedAt"`

	Row     string `json:"row"`
	Elapsed string `json:"elapsed"`
	About   string `json:"about"`
	Facts   []fact `json:"facts,omitempty"`
	Card    *card  `json:"card,omitempty"`
	// Said is its latest visible words, which are no check-in.
	Said *card `json:"said,omitempty"`
	// Asides says that it takes questions, and Answer is to the latest that has one.
	Asides bool  `json:"asides,omitempty"`
	Answer *card `json:"answer,omitempty"`
	// Call says that it has a call that the page may offer to stop.
	Call bool `json:"call,omitempty"`
	// Waits says what its latest command waits for, while that has not left.
	Waits string `json:"waits,omitempty"`
	// YourTurn says that it is a session, idle or failed, that waits for its user.
	YourTurn bool `json:"yourTurn,omitempty"`
	// Jump and Dismiss say that the page may offer those.
	Jump    bool `json:"jump,omitempty"`
	Dismiss bool `json:"dismiss,omitempty"`
}

// framer makes the frames of one viewer.
type framer struct {
	// These say that the source can stop calls, that it has Sessions, and that there is a Jump.
	stopsCalls, sessions, jumps bool

	groups []group
	counts view.Counts
	agents map[string]*drawn
	// second is that of the last frame. Within it only an agent that has changed
	// is drawn again, which is cheaper and makes all timers tick together.
	second int64
}

type drawn struct {
	from    view.Node
	version string
	sent    agent
}

// take makes agents those of the frames that follow.
func (fr *framer) take(agents []meanwhile.Agent) {
	before := fr.agents
	fr.counts = view.Count(agents)
	fr.groups, fr.agents = nil, make(map[string]*drawn, len(agents))
	for _, g := range view.Order(agents) {
		out := group{Name: g.Title(), Project: redact.Plain(g.Project), Host: redact.Plain(g.Host)}
		for i := range g.Nodes {
			n := &g.Nodes[i]
			w := before[n.Agent.ID]
			if w == nil || !reflect.DeepEqual(n, &w.from) {
				// A copy, or it would keep its whole snapshot in memory.
				w = &drawn{from: view.Node{Agent: new(*n.Agent), Depth: n.Depth}, version: version(*n.Agent)}
			}
			out.IDs, fr.agents[n.Agent.ID] = append(out.IDs, n.Agent.ID), w
		}
		fr.groups = append(fr.groups, out)
	}
}

func (fr *framer) next(v view.View) frame {
	f := frame{Now: v.Now.UnixMilli(), Groups: fr.groups, Recaps: fr.sessions}
	f.Counts.Needed, f.Counts.Turn, f.Counts.Working = v.CountParts(fr.counts)
	for _, g := range fr.groups {
		for _, id := range g.IDs {
			w := fr.agents[id]
			if w.sent.Version == w.version && v.Now.Unix() == fr.second {
				continue
			}
			a := describe(v, w.from)
			a.Call = fr.stopsCalls && stopcall.Offered(*w.from.Agent)
			a.Jump, a.Dismiss = fr.jumps && (a.EndedAt == 0 || a.YourTurn), fr.sessions && a.YourTurn
			// A row that has ticked settles it, without the slow comparison.
			a.Version = w.version
			if a.Row != w.sent.Row || !reflect.DeepEqual(a, w.sent) {
				f.Changed, w.sent = append(f.Changed, a), a
			}
		}
	}
	fr.second = v.Now.Unix()
	return f
}

// describe leaves out the Version, which no tick changes.
func describe(v view.View, n view.Node) agent {
	a, parts := *n.Agent, v.Parts(*n.Agent)
	out := agent{
		ID: a.ID, Depth: n.Depth, Name: parts.Name, Label: parts.Label, Title: parts.Title,
		Detail: view.Join(parts.Detail, parts.Branch, parts.Place),
		State:  string(a.State), Phase: string(a.State), StartedAt: millis(a.StartedAt), EndedAt: millis(a.EndedAt),
		Row: stateRow(v, a), Elapsed: parts.Elapsed, About: about(a, parts), Facts: facts(v, a, parts), Asides: a.Asides,
		Waits: waits(v, a), YourTurn: view.YourTurn(a),
	}
	switch {
	case view.Unheard(a):
		// Its host is silent, so it counts neither as running nor as needing the user.
		out.State, out.Phase, out.Since, out.Facts = "stale", "stale", millis(a.StaleSince), nil
		out.Waits = ""
	case a.Activity != nil:
		out.Phase, out.Since = string(a.Activity.Phase), millis(a.Activity.Since)
	case a.Input != nil:
		out.Since = millis(a.Input.Since)
	}
	if r := a.Checkin.Report; r != nil {
		out.Card = newCard(v, a, *r)
	}
	if ago, said := v.SaidParts(a); said.Value != "" {
		out.Said = &card{At: millis(a.Said.At), Heading: ago, Fields: []field{field(said)}}
	}
	if c, ok := view.LastAnswered(a); ok {
		out.Answer = answerCard(v, c)
	}
	return out
}

func version(a meanwhile.Agent) string {
	h := fnv.New64a()
	_ = json.NewEncoder(h).Encode(a) // it came from JSON
	return strconv.FormatUint(h.Sum64(), 36)
}

func about(a meanwhile.Agent, words view.Parts) string {
	parts := []string{a.Model}
	if a.Parent == "" {
		parts = slices.Compact([]string{a.Harness, a.Model})
	}
	if a.Background {
		parts = append(parts, "background")
	}
	return redact.Plain(view.Join(append(parts, words.Tokens, words.Cost)...))
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
