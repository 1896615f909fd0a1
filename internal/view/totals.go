package view

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// maxPlace is the cells that the place of an agent's changes may take.
const maxPlace = 32

// changesFact is like "41 files +81 −41 · docs/", or empty.
func (v View) changesFact(c *meanwhile.Changes) fact {
	if c == nil || c.Files <= 0 {
		return fact{}
	}
	size := v.count("files", c.Files)
	if c.Added > 0 || c.Removed > 0 {
		size += fmt.Sprintf(" +%d −%d", c.Added, c.Removed)
	}
	return fact{full: Join(size, cut(clean(v.place(c)), maxPlace)), brief: size}
}

// place is where the latest changes are: the only file, the folder that holds
// them all, or else their top folders.
func (v View) place(c *meanwhile.Changes) string {
	if len(c.Recent) == 0 {
		return ""
	}
	if c.Files == 1 {
		return shortPath(c.Recent[0])
	}
	common := path.Dir(c.Recent[0]) + "/"
	var tops []string
	for _, file := range c.Recent {
		for common != "" && !strings.HasPrefix(file, common) {
			common = common[:strings.LastIndex(common[:len(common)-1], "/")+1]
		}
		if top := strings.SplitAfter(file, "/")[0]; !slices.Contains(tops, top) {
			tops = append(tops, top)
		}
	}
	if common != "" {
		return common
	}
	return strings.Join(tops, v.comma())
}

func shortPath(file string) string {
	file = clean(file)
	if fits(file, maxPlace) {
		return file
	}
	return cut(trimStart(path.Base(file)), maxPlace)
}

// money is empty for zero, which means that the harness gave no figure.
func money(usd float64) string {
	switch {
	case usd >= 0.005:
		return fmt.Sprintf("$%.2f", usd)
	case usd > 0:
		return "<$0.01"
	}
	return ""
}

// tokens calls none of the input fresh unless the harness has told what was cached.
func (v View) tokens(in, cached, out int64) string {
	switch {
	case cached > 0:
		return v.say("tokens.cached", "fresh", amount(in-cached), "cached", amount(cached), "out", amount(out))
	case in > 0 || out > 0:
		return v.say("tokens", "in", amount(in), "out", amount(out))
	}
	return ""
}

// ownTotals is what a has changed and cost, less what one of its signals states.
func (v View) ownTotals(a meanwhile.Agent) (changes fact, cost string) {
	changes, cost = v.changesFact(a.Changes), money(a.CostUSD)
	for _, s := range a.Signals {
		switch {
		case Unheard(a):
		case countsAllChanges(a, s):
			changes = fact{}
		case s.Code == meanwhile.SignalSpend:
			cost = ""
		}
	}
	return changes, cost
}

// countsAllChanges is false where earlier turns changed other files.
func countsAllChanges(a meanwhile.Agent, s meanwhile.Signal) bool {
	return s.Code == meanwhile.SignalManyFiles && a.Changes != nil && a.Changes.Files > 0 && a.Changes.Files == s.Count
}

// hasSession reports whether the totals of a's tree say more than its own.
func hasSession(a meanwhile.Agent) bool {
	t := a.Session
	var own meanwhile.Changes
	if a.Changes != nil {
		own = *a.Changes
	}
	return t.Files > own.Files || t.Added > own.Added || t.InputTokens > a.InputTokens || t.CostUSD > a.CostUSD
}

// session is the totals of a's tree, or "" if they are its own.
func (v View) session(a meanwhile.Agent, withTokens bool) string {
	t := a.Session
	text := Join(v.changesFact(&meanwhile.Changes{Files: t.Files, Added: t.Added, Removed: t.Removed}).full, money(t.CostUSD))
	if withTokens {
		text = Join(text, v.tokens(t.InputTokens, t.CachedTokens, t.OutputTokens))
	}
	if text == "" || !hasSession(a) {
		return ""
	}
	return v.labelled(v.say("session"), text)
}

// extras is what follows the timer of a row that stands for all of a.
func (v View) extras(a meanwhile.Agent) []fact {
	changes, cost := v.ownTotals(a)
	extras := []fact{changes, {full: cost, brief: cost}}
	if session := v.session(a, false); session != "" {
		extras = []fact{{full: session, brief: session}}
	}
	for _, text := range v.excerpts(a) {
		extras = append(extras, fact{full: text, brief: cut(text, 40)})
	}
	return slices.DeleteFunc(extras, func(f fact) bool { return f.full == "" })
}

// amount rounds a count down, to three digits at most: 950, 9.5k, 95k, 1.2M.
func amount(n int64) string {
	unit, suffix := int64(1000), "k"
	switch {
	case n < unit:
		return fmt.Sprint(max(n, 0))
	case n >= 1e6:
		unit, suffix = 1e6, "M"
	}
	if n < 10*unit {
		return fmt.Sprintf("%d.%d%s", n/unit, n%unit*10/unit, suffix)
	}
	return fmt.Sprintf("%d%s", n/unit, suffix)
}
