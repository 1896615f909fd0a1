package view

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
)

const (
	shortID  = 8  // characters
	maxDepth = 32 // deeper agents are indented no further
)

// Tree is every agent, indented under its parent, with an empty line between
// trees. Under an agent's heading come meanwhile's facts, and then its latest
// check-in behind a bar that marks it as the agent's own words.
func (v View) Tree(agents []meanwhile.Agent) []string {
	ids := shortIDs(agents)
	var lines []string
	for i, n := range forest(agents) {
		if n.depth == 0 && i > 0 {
			lines = append(lines, "")
		}
		// Indentation stops where it would leave too little for the text.
		indent := 2 * min(n.depth, max(v.room()-2*minRow, v.room()/5)/2)
		for _, line := range v.agentLines(n.Agent, ids[n.ID], v.room()-indent) {
			lines = append(lines, strings.Repeat(" ", indent)+line)
		}
	}
	return lines
}

func (v View) agentLines(a meanwhile.Agent, id string, room int) []string {
	bullet, margin, bar := "• ", "  ", v.paint(dim, "│")+" "
	if room < minValue {
		bullet, margin, bar = "", "", ""
	}
	room -= Cells(bullet)

	heading, details := v.heading(a, id, room)
	if Unheard(a) {
		a.Activity, a.Signals, a.BackgroundCalls = nil, nil, nil
	}
	r := v.stateRow(a)
	if a.Activity != nil && a.Activity.Inferred {
		r.facts = []fact{{full: v.say("inferred"), brief: v.say("inferred")}}
	}
	if state := v.fit(r, room); state != "" {
		details = append(details, state)
	}
	add := func(st style, text string) {
		if text == "" {
			return
		}
		for _, line := range wrap(text, room, math.MaxInt) {
			details = append(details, v.paint(st, line))
		}
	}
	add(plain, v.backgroundFact(a).full)
	add(plain, v.Step(a))
	for _, s := range a.Signals {
		add(v.fact(s).style(), v.signalText(s))
	}
	add(dim, v.checkinFact(a.Checkin))
	for _, c := range a.Commands {
		add(dim, v.Command(c))
		for _, line := range v.answerLines(c, room-Cells(bar)) {
			details = append(details, bar+line)
		}
	}
	if report := a.Checkin.Report; report != nil {
		for _, line := range v.card(a, *report, room-Cells(bar)) {
			details = append(details, bar+line)
		}
	}

	lines := []string{bullet + heading}
	for _, line := range details {
		lines = append(lines, margin+line)
	}
	return lines
}

// Step is the step that a's status file has open, or "".
func (v View) Step(a meanwhile.Agent) string {
	if a.Step == nil {
		return ""
	}
	text := Join(v.say("step", "n", strconv.Itoa(a.Step.Number), "total", strconv.Itoa(a.StepCount)), clean(cmp.Or(a.Step.Name, a.Step.ID)))
	if a.Step.Status != "IN_PROGRESS" {
		return Join(text, clean(a.Step.Status))
	}
	return text
}

// heading is a's name, id, elapsed time and label. A label that does not fit
// is returned as lines of its own: it is what a check-in is judged against.
func (v View) heading(a meanwhile.Agent, id string, room int) (heading string, below []string) {
	name, label := v.name(a.Name), clean(a.Label)
	tail := Join(id, v.elapsed(a))
	if Cells(Join(cut(name, 8), tail)) > room {
		tail = id
	}
	if spare := room - sepCells - Cells(tail); spare >= min(Cells(name), 4) {
		heading = Join(v.paint(bold, cut(name, spare)), v.paint(dim, tail))
	} else {
		heading = v.paint(bold, cut(Join(name, id), room))
	}
	if line := Join(heading, label); fits(line, room) {
		return line, nil
	}
	return heading, wrap(label, room, 2)
}

// shortIDs maps each id to its first characters, and more of them where two
// would look alike, as ids that begin with a time do.
func shortIDs(agents []meanwhile.Agent) map[string]string {
	ids := make([]string, len(agents))
	for i, a := range agents {
		ids[i] = a.ID
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	short := make(map[string]string, len(ids))
	for i, id := range ids {
		shared := 0
		if i > 0 {
			shared = commonPrefix(id, ids[i-1])
		}
		if i+1 < len(ids) {
			shared = max(shared, commonPrefix(id, ids[i+1]))
		}
		runes := []rune(id)
		short[id] = cleanName(string(runes[:min(len(runes), max(shortID, shared+1))]))
	}
	return short
}

// commonPrefix counts the characters that x and y begin with alike.
func commonPrefix(x, y string) int {
	xs, ys := []rune(x), []rune(y)
	n := 0
	for n < min(len(xs), len(ys)) && xs[n] == ys[n] {
		n++
	}
	return n
}
