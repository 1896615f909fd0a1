package view

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// Group is the agent trees of one repository, or else one project, on one host.
type Group struct {
	Host, Project string
	// InFleet says that the agents come from a fleet, which is told no projects.
	InFleet bool
	// Nodes has each agent before its descendants.
	Nodes []Node
}

// Title is the project's folder or, in a fleet, the host.
func (g Group) Title() string {
	switch {
	case g.InFleet:
		return cleanName(g.Host)
	case g.Project == "":
		return "no project"
	}
	return folder(g.Project)
}

// folder is the last element of a path, from a host of any kind.
func folder(project string) string {
	return cleanName(path.Base(strings.ReplaceAll(project, `\`, "/")))
}

// inFleet knows an agent of a fleet by its id, which is HOST/ID.
func inFleet(a meanwhile.Agent) bool { return a.Host != "" && strings.HasPrefix(a.ID, a.Host+"/") }

// Node is an agent at its place in a tree. A root has depth 0. Agent points into the slice that was ordered.
type Node struct {
	Agent *meanwhile.Agent
	Depth int
}

// Order arranges agents for a dashboard. Projects, trees and siblings go by
// the most pressing agent in them: one that needs the user, a failed turn, the user's
// turn, one with a signal, one that runs, one that is idle or stale, one that has ended.
// Of those that wait, the longest wait is first. Equals keep the order given, so that
// rows move only for a reason. A tree is in its root's group.
func Order(agents []meanwhile.Agent) []Group {
	var groups []Group
	index := map[[2]string]int{}
	for tree := range pressingFirst(forest(agents)) {
		key := [2]string{tree[0].Host, cmp.Or(tree[0].Repository, tree[0].Project)}
		i, ok := index[key]
		if !ok {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Host: key[0], Project: key[1], InFleet: key[1] == "" && inFleet(*tree[0].Agent)})
		}
		groups[i].Nodes = appendTree(slices.Grow(groups[i].Nodes, len(tree)), tree)
	}
	return groups
}

func appendTree(nodes []Node, tree []node) []Node {
	nodes = append(nodes, Node{tree[0].Agent, tree[0].depth})
	for subtree := range pressingFirst(tree[1:]) {
		nodes = appendTree(nodes, subtree)
	}
	return nodes
}

// trees splits a run of siblings, each followed by its descendants, into their trees.
func trees(nodes []node) iter.Seq[[]node] {
	return func(yield func([]node) bool) {
		for start, end := 0, 0; start < len(nodes); start = end {
			end = start + 1
			for end < len(nodes) && nodes[end].depth > nodes[start].depth {
				end++
			}
			if !yield(nodes[start:end]) {
				return
			}
		}
	}
}

// pressingFirst is the trees of nodes, by the most pressing agent in each. Those
// that are over need no sorting, and there may be a thousand.
func pressingFirst(nodes []node) iter.Seq[[]node] {
	type ranked struct {
		tree []node
		top  pressure
	}
	return func(yield func([]node) bool) {
		var all []ranked
		for tree := range trees(nodes) {
			if top, ok := topPressure(tree); ok {
				all = append(all, ranked{tree, top})
			}
		}
		slices.SortStableFunc(all, func(x, y ranked) int { return x.top.compare(y.top) })
		for _, r := range all {
			if !yield(r.tree) {
				return
			}
		}
		for tree := range trees(nodes) {
			if _, ok := topPressure(tree); !ok && !yield(tree) {
				return
			}
		}
	}
}

// topPressure reports false if all of tree is over. A signal that outlives its agent
// calls for no action, so it does not lift an ended agent over a running one.
func topPressure(tree []node) (top pressure, ok bool) {
	for _, n := range tree {
		if n.over() {
			continue
		}
		if p := pressureOf(*n.Agent); !ok || p.compare(top) < 0 {
			top, ok = p, true
		}
	}
	return top, ok
}
