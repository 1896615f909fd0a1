package core

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// usage is tokens and money. InputTokens includes CachedTokens.
type usage struct {
	InputTokens  int64   `json:"inputTokens,omitempty"`
	CachedTokens int64   `json:"cachedTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	CostUSD      float64 `json:"costUsd,omitempty"`
}

// session is what a main agent keeps for its whole tree.
type session struct {
	usage
	Changes changes `json:"changes,omitzero"`
	// ToldCostUSD is the harness's own total, which may cover more than its agents' requests.
	ToldCostUSD   float64   `json:"toldCostUsd,omitempty"`
	LimitResetsAt time.Time `json:"limitResetsAt,omitzero"`
}

func (u *usage) add(more usage) {
	u.InputTokens += more.InputTokens
	u.CachedTokens += more.CachedTokens
	u.OutputTokens += more.OutputTokens
	u.CostUSD += more.CostUSD
}

func (m *Machine) use(a *Agent, e *event.Event) {
	more := usage{e.InputTokens, min(e.CachedTokens, e.InputTokens), e.OutputTokens, e.CostUSD}
	if e.CostSoFar {
		more.CostUSD = max(0, e.CostUSD-a.CostUSD)
	}
	a.add(more)
	root := m.rootOf(a)
	if root == nil {
		return
	}
	s := &root.Session
	s.add(more)
	s.ToldCostUSD = max(s.ToldCostUSD, e.SessionCostUSD)
	m.markDirty(root)
	if !e.LimitResetsAt.IsZero() && !e.LimitResetsAt.Equal(s.LimitResetsAt) {
		s.LimitResetsAt = e.LimitResetsAt.UTC()
		for _, member := range m.tree(root.ID) {
			m.settle(member)
		}
	}
}

func (s *session) draw() meanwhile.Totals {
	return meanwhile.Totals{
		Files: len(s.Changes.Files), Added: s.Changes.Added, Removed: s.Changes.Removed,
		InputTokens: s.InputTokens, CachedTokens: s.CachedTokens, OutputTokens: s.OutputTokens, CostUSD: max(s.CostUSD, s.ToldCostUSD),
	}
}
