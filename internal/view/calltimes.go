package view

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// CallTimes totals calls by what they were about. That may differ for every call, so only the
// longest groups keep their names: one can join those only with a call, which brings the name.
type CallTimes struct {
	seed    maphash.Seed
	byHash  map[uint64]callTotal
	longest []callGroup
	all     callTotal
}

type callTotal struct{ ms, calls int64 }

type callGroup struct {
	name string
	callTotal
}

// Add counts e if it is a call.
func (c *CallTimes) Add(e history.Entry) {
	if e.Kind != history.Tool {
		return
	}
	if c.byHash == nil {
		c.seed, c.byHash = maphash.MakeSeed(), map[uint64]callTotal{}
	}
	name := pastCall(e.Tool, e.About)
	hash := maphash.String(c.seed, name)
	total := callTotal{c.byHash[hash].ms + e.DurationMs, c.byHash[hash].calls + 1}
	c.byHash[hash], c.all = total, callTotal{c.all.ms + e.DurationMs, c.all.calls + 1}

	groups := append(slices.DeleteFunc(c.longest, func(g callGroup) bool { return g.name == name }), callGroup{name, total})
	slices.SortFunc(groups, func(a, b callGroup) int { return cmp.Or(cmp.Compare(b.ms, a.ms), cmp.Compare(a.name, b.name)) })
	c.longest = groups[:min(len(groups), maxListed+1)]
}

// TimeByCall says which calls took an agent's time, the longest first. Past
// maxListed groups, the rest are one line.
func (v View) TimeByCall(c CallTimes) []string {
	groups := c.longest
	if len(c.byHash) > len(groups) {
		rest := callGroup{"other calls", c.all}
		for _, g := range groups[:maxListed] {
			rest.ms, rest.calls = rest.ms-g.ms, rest.calls-g.calls
		}
		groups = append(slices.Clone(groups[:maxListed]), rest)
	}
	lines := make([]string, len(groups))
	for i, g := range groups {
		lines[i] = cut(fmt.Sprintf("%7s  %4s  %s", v.span(g.ms), fmt.Sprintf("×%d", g.calls), g.name), v.room())
	}
	return lines
}
