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

// Tree is every agent, indented under its parent, the most pressing first, with
// an empty line between trees. Under an agent's heading come meanwhile's facts,
// and then its own words behind a bar.
func (v View) Tree(agents []meanwhile.Agent) []string {
	ids := ShortIDs(agents)
	var nodes []Node
	for tree := range pressingFirst(forest(agents)) {
		nodes = appendTree(nodes, tree)
	}
	var lines []string
	for i, n := range nodes {
		if n.Depth == 0 && i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, v.nodeLines(n, ids[n.Agent.ID], nil)...)
	}
	return lines
}

// nodeLines puts a session into columns, if there are any.
func (v View) nodeLines(n Node, id string, columns *Columns) []string {
	// Indentation stops where it would leave too little for the text.
	indent := 2 * min(n.Depth, max(v.room()-2*minRow, v.room()/5)/2)
	if !InInbox(*n.Agent) || indent > 0 {
		columns = nil
	}
	lines := v.agentLines(*n.Agent, id, v.room()-indent, columns)
	for i := range lines {
		lines[i] = strings.Repeat(" ", indent) + lines[i]
	}
	return lines
}

func (v View) agentLines(a meanwhile.Agent, id string, room int, columns *Columns) []string {
	bullet, margin, bar := "• ", "  ", v.paint(dim, "│")+" "
	if columns != nil || YourTurn(a) || mark(a) != "" && a.StaleSince.IsZero() && !a.State.Ended() {
		bullet = Mark(a) + " "
	}
	if room < minValue {
		bullet, margin, bar = "", "", ""
	}
	room -= Cells(bullet)

	heading, details := v.heading(a, id, room)
	if Unheard(a) {
		a.Activity, a.Signals, a.BackgroundCalls = nil, nil, nil
	}
	r, parts := v.stateRow(aboveChildren(a)), v.Parts(a)
	if v.Codes && a.Activity != nil && a.Activity.Inferred {
		r.facts = append(r.facts, fact{full: v.say("inferred"), brief: v.say("inferred")})
	}
	usage := Join(parts.Cost, parts.Tokens)
	if columns != nil {
		bare := a
		bare.Signals = nil // they have lines of their own
		head := v.within(room).SessionLines(bare, *columns, true)
		heading, details, usage = head[0], head[1:], Join(id, usage)
		if Waits(a) {
			parts, usage = Parts{Excerpts: parts.Excerpts, Step: parts.Step}, ""
			a.Checkin, a.Said = meanwhile.Checkin{}, nil
		}
	} else if state := v.fit(r, room); state != "" {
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
	add(plain, parts.Background)
	add(plain, parts.Step)
	for _, s := range a.Signals {
		add(v.factOf(a, s).style(), v.within(0).SignalOf(a, s))
	}
	for _, text := range parts.Excerpts {
		add(plain, text)
	}
	add(plain, parts.Changes)
	add(dim, usage)
	add(dim, parts.Session)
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
	for _, line := range v.within(max(room-Cells(bar), 1)).Said(a, 3) {
		details = append(details, bar+line)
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

// heading is a's title, type, branch, pane, id and elapsed time. A title that does
// not fit beside them goes on in lines of its own: it is what a check-in is judged against.
func (v View) heading(a meanwhile.Agent, id string, room int) (heading string, below []string) {
	p := v.Parts(a)
	tail := Join(p.Detail, p.Branch, p.Place, id, p.Elapsed)
	if line := Join(v.paint(bold, p.Title), v.paint(dim, tail)); fits(line, room) {
		return line, nil
	}
	for _, line := range wrap(p.Title, room, 2) {
		below = append(below, v.paint(bold, line))
	}
	return below[0], append(below[1:], v.paint(dim, firstFit(room, tail, Join(id, p.Elapsed), id)))
}

// ShortIDs maps each id to its first characters, and more of them where two
// would look alike, as ids that begin with a time do.
func ShortIDs(agents []meanwhile.Agent) map[string]string {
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
