package core_test

import (
	"maps"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
)

// model is docs/check-ins.md applied to the inputs in the order that the core
// got them. Of the core it knows only snapshots and directives.
type model struct {
	view     meanwhile.Snapshot
	at       core.Stamp
	seen     map[string]bool
	accounts map[string]*account
}

// account is one run of one agent.
type account struct {
	announced, over, stopping bool
	calls                     map[string]call

	quiet   time.Duration // since the start of the turn, or the last reminder or report
	ticking bool
	misses  int
	report  string

	asked      bool
	askedBy    string
	stoppedBy  string
	boundaries int
	unreplied  bool // a reminder has had no reply yet
	takenBack  bool // a reminder did not arrive, and is due again

	belief
}

type call struct {
	open, waits bool
	since       time.Duration
}

// cause is what an input was. The zero cause may end or start no agent.
type cause struct {
	message    *message
	late       bool
	directives []meanwhile.Directive
	lost       *tree
	onlyTime   bool
}

func (c cause) brought(kind meanwhile.DirectiveKind) (n int) {
	for _, d := range c.directives {
		if d.Kind == kind {
			n++
		}
	}
	return n
}

func newModel() model { return model{seen: map[string]bool{}, accounts: map[string]*account{}} }

func (m model) clone() *model {
	m.seen, m.accounts = maps.Clone(m.seen), maps.Clone(m.accounts)
	for id, k := range m.accounts {
		copied := *k
		copied.calls, m.accounts[id] = maps.Clone(k.calls), &copied
	}
	return &m
}

func find(view meanwhile.Snapshot, id string) *meanwhile.Agent {
	for i := range view.Agents {
		if view.Agents[i].ID == id {
			return &view.Agents[i]
		}
	}
	return nil
}

func live(v *meanwhile.Agent) bool { return v != nil && !v.State.Ended() }

func requested(v *meanwhile.Agent, kind meanwhile.CommandKind) (n int) {
	if v == nil {
		return 0
	}
	for _, c := range v.Commands {
		if c.Kind == kind && c.State == meanwhile.CommandRequested {
			n++
		}
	}
	return n
}

func (s *simulation) checkinsOn(a *actor) bool {
	inScope := a.parent != nil || a.tree.policy.Scope == meanwhile.ScopeAll
	return inScope && (s.override == core.OverrideOn || s.override == "" && !a.tree.policy.CheckinsOff)
}

// overdue reports whether the quiet clock alone calls for a reminder.
func (k *account) overdue(a *actor) bool {
	threshold := time.Duration(a.tree.policy.CheckinAfterMs) * time.Millisecond
	return !k.asked && k.misses < 3 && k.quiet >= threshold<<k.misses
}

func (k *account) closeCalls() {
	for id := range k.calls {
		k.calls[id] = call{}
	}
}

func (k *account) closeTurn() {
	if k.asked {
		k.misses = min(k.misses+1, 3)
	}
	k.asked, k.unreplied, k.takenBack = false, false, false
}
