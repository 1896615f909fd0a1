package view

import (
	"slices"

	"github.com/meanwhile/meanwhile"
)

// Parts is the wording of an agent in pieces, for a dashboard to lay out. Each
// is plain text of any width, and empty where nothing is known.
type Parts struct {
	Name, Label, Elapsed, Step, Checkin string
	// Title is what the agent goes by, and Detail its type or name where that says more.
	Title, Detail string
	// Branch and Place, a tmux pane, are a session's. Branch is empty where Title has it.
	Branch, Place string
	// Changes and Cost are empty where a signal states them. Session is for a
	// tree that has done more than its root, and SessionBrief lacks the tokens.
	Changes, Cost, Tokens, Session, SessionBrief, Background string
	// Excerpts is a command that the user is asked about, and last lines of output.
	Excerpts []string
}

// Parts returns the pieces of a.
func (v View) Parts(a meanwhile.Agent) Parts {
	changes, cost := v.ownTotals(a)
	p := Parts{
		Name: v.name(a.Name), Label: clean(a.Label), Elapsed: v.elapsed(a), Step: v.Step(a), Checkin: v.checkinFact(a.Checkin),
		Changes: changes.full, Cost: cost, Tokens: v.tokens(a.InputTokens, a.CachedTokens, a.OutputTokens),
		Session: v.session(a, true), SessionBrief: v.session(a, false), Excerpts: v.excerpts(a),
	}
	if !Unheard(a) {
		p.Background = v.backgroundFact(a, true).full
	}
	p.Title, p.Branch, p.Place = v.Title(a), v.branchOf(a), placeOf(a)
	if p.Label != "" && (a.Parent != "" || a.Name != mainName) {
		p.Detail = p.Name
	}
	return p
}

// Standing is Row for any agent, without the totals that Parts has: one
// without an activity has its state instead.
func (v View) Standing(a meanwhile.Agent) string { return v.fit(v.standing(a), v.room()) }

func (v View) standing(a meanwhile.Agent) row {
	r := v.agentRow(aboveChildren(a))
	r.extras = nil
	return r
}

// Standings is Standing with lines of their own for its facts, where that keeps
// evidence on screen and no line comes and goes as the row changes.
func (v View) Standings(a meanwhile.Agent) []string {
	r := v.standing(a)
	facts := r.facts
	apart := slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool {
		if s.Code == meanwhile.SignalLongTool {
			return s.About != "" && (!isRowsCall(a, s) || !fits(v.full(r), v.room()))
		}
		return s.Code == meanwhile.SignalManyFiles || s.Code == meanwhile.SignalSharedFile || s.Code == meanwhile.SignalSpend
	})
	if !apart {
		return []string{v.fit(r, v.room())}
	}
	r.facts = nil
	lines := []string{v.fit(r, v.room())}
	for _, f := range facts {
		for _, line := range wrap(f.full, v.room(), 2) {
			lines = append(lines, v.paint(f.style(), line))
		}
	}
	return lines
}

// Gist is a card in one line: Current, and its age, which is never given up.
func (v View) Gist(r meanwhile.Report) string {
	ago := v.roughlyAgo(r.At)
	current := v.fieldLines(v.allFields(r)[0], v.room()-sepCells-Cells(ago), 1)[0]
	return Join(current, v.paint(dim, cut(ago, v.room())))
}

// Reasons is the Why and the Found of r, a line each, to go under its Gist.
func (v View) Reasons(r meanwhile.Report) (lines []string) {
	for _, f := range v.fields(meanwhile.Report{Why: r.Why, Found: r.Found}) {
		lines = append(lines, v.fieldLines(f, v.room(), 1)...)
	}
	return lines
}

// Fit makes untrusted text safe and wraps it into one line at least and limit
// lines at most.
func (v View) Fit(text string, limit int) []string { return wrap(clean(text), v.room(), limit) }
