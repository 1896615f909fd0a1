package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// Summary is one row, never coloured, for all agents that are running or wait
// for the user, or "" if there are none. For a single tree it is the root's
// row, with the notable facts of its descendants added. Otherwise, and
// whenever that row would hide that the user is needed, it lists the agents:
// those that wait for the user, then those with signals, then the rest.
// It leaves out agents whose host is silent.
func (v View) Summary(agents []meanwhile.Agent) string {
	v.Color = false
	var live []meanwhile.Agent
	for _, n := range forest(agents) {
		if n.State == meanwhile.StateRunning && !Unheard(*n.Agent) || Waits(*n.Agent) {
			live = append(live, *n.Agent)
		}
	}
	switch {
	case len(live) == 0:
		return ""
	case speaksForAll(live) && !inFleet(live[0]) && !YourTurn(live[0]):
		return Inert(v.fit(v.treeRow(live[0], live[1:]), v.room()))
	}
	return Inert(v.roll(urgentFirst(live), Count(agents)))
}

// Inert keeps line text in tmux, which reads a # in a command's output as the start of a
// style or a format. Its own escape, a doubled #, would show in any other program.
func Inert(line string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(line, "#")
		b.WriteString(before)
		switch {
		case !found:
			return b.String()
		case after != "" && strings.Contains(" 0123456789", after[:1]):
			b.WriteString("#")
		default:
			b.WriteString("♯")
		}
		line = after
	}
}

// speaksForAll reports whether the first of live is the root of all the others
// and its row shows each that needs the user.
func speaksForAll(live []meanwhile.Agent) bool {
	if slices.ContainsFunc(forest(live)[1:], func(n node) bool { return n.depth == 0 }) {
		return false
	}
	hidden := 0
	for _, a := range live {
		if needsUser(a) {
			hidden++
		}
	}
	if a := live[0].Activity; a != nil && a.Phase == meanwhile.PhaseWaitingSubagents {
		for _, c := range a.Agents {
			if c.NeedsInput {
				hidden--
			}
		}
	}
	return hidden <= 0
}

func (v View) treeRow(root meanwhile.Agent, descendants []meanwhile.Agent) row {
	if slices.ContainsFunc(descendants, Signalled) && len(descendants) > 1 {
		root = aboveChildren(root) // the room goes to those that need a look
	}
	r := v.agentRow(root)
	// A row that waits for an only child has named it already.
	named := len(descendants) == 1 && root.Activity != nil && root.Activity.Phase == meanwhile.PhaseWaitingSubagents
	for _, a := range urgentFirst(descendants)[:min(len(descendants), maxListed)] {
		if facts := v.facts(a); len(facts) > 0 && urgency(a) >= unknown && (facts[0].notable || Unseen(a)) {
			f, name := facts[0], v.task(a.Label, a.Name)
			if !named {
				f.full = v.labelled(name, f.full)
				f.brief = v.labelled(cut(name, 16), f.brief)
			}
			r.facts = append(r.facts, f)
		}
	}
	slices.SortStableFunc(r.facts, func(x, y fact) int { return trueFirst(x.notable, y.notable) })
	if n := needingALook(descendants); n > 1 {
		// One row seldom has room to name them all.
		count := v.say("need-a-look", "n", strconv.Itoa(n))
		r.facts = slices.Insert(r.facts, 0, fact{count, count, true})
	}
	return r
}

// roll lists agents with their whole rows if all of those fit, and else with a
// word or two each. Where that would hide one that waits for the user, it has the counts.
func (v View) roll(agents []meanwhile.Agent, c Counts) string {
	var rows []string
	for _, a := range agents[:min(len(agents), maxListed)] {
		rows = append(rows, v.labelled(v.listedAs(a), v.full(v.agentRow(a))))
	}
	forms := append(lists(rows, " | ", len(agents))[:1], lists(v.entries(agents), v.comma(), len(agents))...)
	if waiting := c.NeedYou + c.YourTurn; waiting > 1 && (waiting > maxListed || !fits(forms[len(forms)-waiting], v.room())) {
		needYou, yourTurn, working := v.CountParts(c)
		for _, counts := range []string{Join(needYou, yourTurn, working), Join(needYou, yourTurn)} {
			if spare := v.room() - Cells(counts) - sepCells; spare >= minValue {
				return Join(counts, cut(mark(agents[0])+v.listedAs(agents[0]), spare))
			}
		}
		if counts := Join(needYou, yourTurn); fits(counts, v.room()) {
			return counts
		}
	}
	if line := firstFit(v.room(), forms...); slices.Contains(forms, line) {
		return line
	}

	// Not even one entry fits: its name gives way, then its word, then the count.
	var more string
	if len(agents) > 1 {
		more = " +" + strconv.Itoa(len(agents)-1)
	}
	word, room := v.word(agents[0]), v.room()-len(more)
	if spare := room - Cells(v.entry("", word)); spare >= 4 {
		return v.entry(cut(v.listedAs(agents[0]), spare), word) + more
	}
	if room < 2 {
		return cut(word, v.room())
	}
	return cut(word, room) + more
}

// entries is the first few of agents, each like "explore Searching".
func (v View) entries(agents []meanwhile.Agent) []string {
	var items []string
	for _, a := range agents[:min(len(agents), maxListed)] {
		items = append(items, v.agentEntry(a, 32))
	}
	return items
}

// agentEntry gives a's title the cells in room.
func (v View) agentEntry(a meanwhile.Agent, room int) string {
	if inFleet(a) {
		a.Label = "" // it does not go by that
	}
	return v.taskEntry(a.Label, cut(v.listedAs(a), room), v.word(a))
}

// word is the most telling thing about a, as briefly as it can be said.
func (v View) word(a meanwhile.Agent) string {
	r := v.agentRow(a)
	if len(r.facts) > 0 && !needsUser(a) && !YourTurn(a) {
		return r.facts[0].brief
	}
	return r.forms[len(r.forms)-1]
}

// listedAs names a among agents of other trees. In a fleet it goes by its host.
func (v View) listedAs(a meanwhile.Agent) string {
	if inFleet(a) {
		return cleanName(a.Host) + "/" + v.name(a.Name)
	}
	return cut(v.Title(a), maxName)
}

// full is r with nothing given up but its extras.
func (v View) full(r row) string {
	facts, _ := v.joinFacts(r.facts)
	return Join(v.paint(r.style, r.forms[0]), facts, v.paint(dim, r.timer))
}
