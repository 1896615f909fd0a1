package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

// node is an agent at its place in a tree.
type node struct {
	meanwhile.Agent
	depth int
}

// forest is every agent once, each before its descendants and otherwise in the
// order given. An agent whose parent is missing is a root, and so is one
// member of each cycle of parents. None is deeper than maxDepth.
func forest(agents []meanwhile.Agent) []node {
	index := make(map[string]int, len(agents))
	for i, a := range slices.Backward(agents) {
		index[a.ID] = i
	}
	const none = -1
	parents := make([]int, len(agents))
	children := make([][]int, len(agents))
	for i, a := range agents {
		parents[i] = none
		if p, ok := index[a.Parent]; ok && a.Parent != "" {
			parents[i] = p
			children[p] = append(children[p], i)
		}
	}

	nodes := make([]node, 0, len(agents))
	placed := make([]bool, len(agents))
	var place func(i, depth int)
	place = func(i, depth int) {
		if placed[i] {
			return
		}
		placed[i] = true
		nodes = append(nodes, node{agents[i], depth})
		for _, child := range children[i] {
			place(child, min(depth+1, maxDepth))
		}
	}
	for i := range agents {
		if parents[i] == none {
			place(i, 0)
		}
	}
	// What is left is in a cycle or hangs from one: climb until a step repeats.
	climbed := make([]bool, len(agents))
	for i := range agents {
		for !placed[i] && !climbed[i] {
			climbed[i] = true
			i = parents[i]
		}
		place(i, 0)
	}
	return nodes
}

// liveAgents is those that are running or wait for the user, in tree order.
func liveAgents(agents []meanwhile.Agent) []meanwhile.Agent {
	var live []meanwhile.Agent
	for _, n := range forest(agents) {
		if n.State == meanwhile.StateRunning || needsUser(n.Agent) {
			live = append(live, n.Agent)
		}
	}
	return live
}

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
