// Package render draws agents as meanwhile's own screens do. What it returns
// is one terminal line a string, with any escape in an agent's text removed.
package render

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

// maxNesting is the limit on agents, and ends a climb through a cycle of parents.
const maxNesting = 32

// Options say how to draw. The zero Options are English, unlimited and plain.
type Options struct {
	// Language is a locale such as "de" or "pt_BR.UTF-8". An unknown one is English.
	Language string
	// Width is the most terminal cells that a line may take, if it is positive.
	Width int
	Color bool
	// Now is what timers count up to; the zero time means the present.
	Now time.Time
}

// Row is what an agent is waiting for and for how long, or "" if it is not running.
func Row(a meanwhile.Agent, o Options) string { return o.view().Row(a) }

// Card is an agent's latest check-in, or nothing if it has made none.
func Card(a meanwhile.Agent, o Options) []string {
	if a.Checkin.Report == nil {
		return nil
	}
	return o.view().Card(a, *a.Checkin.Report)
}

// StatusLine is at most six lines for the tree under the agent root: its row, a
// line for each live descendant, and the newest card.
func StatusLine(s meanwhile.Snapshot, root string, o Options) []string {
	parents := make(map[string]string, len(s.Agents))
	for _, a := range s.Agents {
		parents[a.ID] = a.Parent
	}
	var tree []meanwhile.Agent
	for _, a := range s.Agents {
		id := a.ID
		for steps := maxNesting; id != root && id != "" && steps > 0; steps-- {
			id = parents[id]
		}
		if id == root {
			tree = append(tree, a)
		}
	}
	return o.view().StatusLine(root, tree)
}

func (o Options) view() view.View {
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	return view.View{Language: o.Language, Width: o.Width, Color: o.Color, Now: o.Now}
}
