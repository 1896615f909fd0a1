package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

// node is an agent at its place in a tree.
type node struct {
	*meanwhile.Agent
	depth int
}

// over reports whether n has ended and waits for nobody.
func (n node) over() bool {
	return n.State.Ended() && (n.YourTurnSince.IsZero() || !YourTurn(*n.Agent))
}

// forest is every agent once, each before its descendants and otherwise in the
// order given. An agent whose parent is missing is a root, and so is one
// member of each cycle of parents. None is deeper than maxDepth.
func forest(agents []meanwhile.Agent) []node {
	index := make(map[string]int, len(agents))
	for i := len(agents) - 1; i >= 0; i-- {
		index[agents[i].ID] = i
	}
	const none = -1
	parents := make([]int, len(agents))
	// Each agent's children are a chain, from its first through their next.
	first, next := slices.Repeat([]int{none}, len(agents)), make([]int, len(agents))
	for i := len(agents) - 1; i >= 0; i-- {
		parents[i] = none
		if p, ok := index[agents[i].Parent]; ok && agents[i].Parent != "" {
			parents[i], next[i], first[p] = p, first[p], i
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
		nodes = append(nodes, node{&agents[i], depth})
		for child := first[i]; child != none; child = next[child] {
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
		if n.State == meanwhile.StateRunning || needsUser(*n.Agent) {
			live = append(live, *n.Agent)
		}
	}
	return live
}
