package core

import (
	"cmp"
	"slices"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// maxNotices bounds what waits for an agent; the oldest goes first.
const maxNotices = 16

// notice is word for an agent from meanwhile.
type notice struct {
	Text string `json:"text"`
	// By is the Carrier of the event that took it, kept in case that turns out
	// not to have arrived.
	By string `json:"by,omitempty"`
	// Steps marks one about the status file, which lapses when that is closed.
	Steps bool `json:"steps,omitempty"`
}

func (m *Machine) notify(a *Agent, n notice) {
	a.Notices = append(a.Notices[max(0, len(a.Notices)-maxNotices+1):], n)
	m.markDirty(a)
}

// retract removes only the newest notice with a text, since siblings may share a name.
func (m *Machine) retract(a *Agent, text string) {
	for i, n := range slices.Backward(a.Notices) {
		if n.Text == text {
			a.Notices = slices.Delete(a.Notices, i, i+1)
			m.markDirty(a)
			return
		}
	}
}

// TakeNotes returns the notes that wait for e's agent, if e can carry them.
// It is apart from Apply so that a keeper can add one in between.
func (m *Machine) TakeNotes(e event.Event) (directives []meanwhile.Directive) {
	a := m.agents[e.Agent]
	if a == nil || !a.live() || a.Turn.Over || a.Turn.Stopping || e.Late {
		return nil
	}
	if e.Kind != meanwhile.KindStart && (e.Kind != meanwhile.KindBoundary || e.Withhold == compactionNear) {
		return nil
	}
	// By now the reply that carried one has either arrived or been taken back.
	a.Notices = slices.DeleteFunc(a.Notices, func(n notice) bool { return n.By != "" })
	for i, n := range a.Notices {
		a.Notices[i].By = cmp.Or(e.Carrier(), "-")
		m.markDirty(a)
		directives = append(directives, meanwhile.Directive{Kind: meanwhile.DirectiveNote, Text: n.Text})
	}
	return directives
}
