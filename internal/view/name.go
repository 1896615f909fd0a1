package view

import (
	"cmp"

	"github.com/meanwhile/meanwhile"
)

// mainName is what every harness calls its main agent, so it tells no session from another.
const mainName = "main"

// Title is what a goes by. For a child that is its task, or else its type. For a
// session it is the harness's title, a name of its own, or else its branch and folder.
func (v View) Title(a meanwhile.Agent) string {
	if label := clean(a.Label); label != "" {
		return label
	}
	if a.Parent != "" || a.Name != mainName && a.Name != "" {
		return v.name(a.Name)
	}
	return cmp.Or(whereabouts(a), v.name(a.Name))
}

// whereabouts is like "shop-tax (fix/tax)", or whichever of the two is known.
func whereabouts(a meanwhile.Agent) string {
	branch := cleanName(a.Branch)
	switch base := folder(a.Project); {
	case base == "." || base == "/" || base == "":
		return branch
	case branch == "":
		return base
	default:
		return base + " (" + branch + ")"
	}
}

// branchOf is a session's branch, unless its title has that.
func (v View) branchOf(a meanwhile.Agent) string {
	if a.Parent != "" || v.Title(a) == whereabouts(a) {
		return ""
	}
	return cleanName(a.Branch)
}

// placeOf is a session's tmux pane, such as "work:1.2".
func placeOf(a meanwhile.Agent) string {
	if a.Terminal == nil || a.State.Ended() && !Waits(a) {
		return ""
	}
	return cleanName(a.Terminal.Place)
}
