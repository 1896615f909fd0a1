package core_test

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// The rules here are end to end: they hold what agents really did and were
// really told against what viewers see. No restart rolls them back.

// ledger is what has reached an agent.
type ledger struct {
	reminders, resumes           int
	stopsAsked, stopsSent, stops int
	steers                       map[string]int // by the text as typed
	notes                        map[string]int
	// marked is set from a reminder until the agent's first reply to it.
	marked bool
	// owedResume is the event that must be answered with one.
	owedResume *message
}

func newLedger() ledger { return ledger{steers: map[string]int{}, notes: map[string]int{}} }

// checkGuardOwed comes before m is sent.
func (s *simulation) checkGuardOwed(m *message) {
	a := m.from
	switch m.Kind {
	case meanwhile.KindFinishing:
		if a.marked && m.bare {
			a.owedResume = m
		}
		a.marked = false
	case meanwhile.KindToolStart, meanwhile.KindBoundary, meanwhile.KindIdle, meanwhile.KindStart, meanwhile.KindEnd:
		a.marked = false
	}
}

// receive takes in what a hook hands to its agent.
func (s *simulation) receive(m *message, directives []meanwhile.Directive) {
	a := m.from
	for _, d := range directives {
		s.counts[string(d.Kind)]++
		switch d.Kind {
		case meanwhile.DirectiveRemind:
			a.reminders++
			a.marked = true
		case meanwhile.DirectiveResume:
			a.resumes++
			s.require(a.resumes <= a.reminders, "%s has had %d resumes for %d reminders", a.id, a.resumes, a.reminders)
		case meanwhile.DirectiveSteer:
			text := strings.TrimPrefix(d.Text, checkin.SteerPrefix)
			times, typed := a.steers[text]
			s.require(typed && times == 0, "%s got %q, which it had %d times before; typed for it: %v", a.id, text, times, typed)
			a.steers[text]++
		case meanwhile.DirectiveStop:
			a.stops++
			s.require(a.stops <= a.stopsAsked, "%s has had %d stops of %d", a.id, a.stops, a.stopsAsked)
		case meanwhile.DirectiveNote:
			a.notes[d.Text]++
		}
	}
	orderly := !a.tree.racy && !a.unsure && a.alive && !m.spooled
	if m == a.owedResume && orderly {
		s.require(a.told(meanwhile.DirectiveResume), "%s ends on its reply to a reminder", a.id)
	}
	if m.Kind == meanwhile.KindBoundary || m.Kind == event.KindPoll {
		s.checkNotes(a, orderly && m.Withhold != "compaction-near" && !a.told(meanwhile.DirectiveStop))
	}
}

// checkNotes holds that a parent hears of no more stops than left, and, if it
// can have heard all by now, of each that arrived.
func (s *simulation) checkNotes(parent *actor, heardAll bool) {
	left, arrived := map[string]int{}, map[string]int{}
	for _, child := range parent.tree.actors {
		if text := checkin.StoppedNote(child.name, ""); child.parent == parent {
			left[text] += child.stopsSent
			arrived[text] += child.stops
		}
	}
	for text, n := range parent.notes {
		s.require(n <= left[text], "%s was told %d times of %d stops: %s", parent.id, n, left[text], text)
	}
	for text, n := range arrived {
		s.require(!heardAll || parent.notes[text] >= n, "%s was told %d times of %d stops: %s", parent.id, parent.notes[text], n, text)
	}
}

// settled reports whether the daemon has had all that a tree has sent.
func (s *simulation) settled(t *tree) bool {
	ours := func(m *message) bool { return m.from.tree == t }
	return s.up && !slices.ContainsFunc(s.spool, ours) && !slices.ContainsFunc(s.stuck, ours) && !slices.ContainsFunc(s.held, ours)
}

func (s *simulation) checkTruth() {
	for i := range s.model.view.Agents {
		v := &s.model.view.Agents[i]
		a := s.actors[v.ID]
		// Five, and room for an ask and a stop.
		s.require(len(v.Commands) <= 7, "%s has %d commands", v.ID, len(v.Commands))
		if a.tree.racy || !s.settled(a.tree) {
			continue
		}
		s.require(v.Checkin.AskedCount == a.reminders, "%s is shown as asked %d times, and was %d", v.ID, v.Checkin.AskedCount, a.reminders)
		for _, c := range v.Commands {
			arrived := c.Kind == meanwhile.CommandAsk && a.reminders > 0 || c.Kind == meanwhile.CommandStop && a.stops > 0
			for text, times := range a.steers {
				arrived = arrived || times > 0 && c.Text == strings.Replace(text, "hunter2hunter2", "[redacted]", 1)
			}
			s.require(arrived || c.State != meanwhile.CommandDelivered, "%s is shown to have got %+v", v.ID, c)
		}
		if a.unsure || a.misread || a.state == "" || a.tree.gone {
			continue
		}
		waits := a.state == meanwhile.StateIdle && v.Activity != nil && v.Activity.Phase == meanwhile.PhaseWaitingSubagents
		s.require(v.State == a.state || waits, "%s is %s, and is shown as %s", v.ID, a.state, v.State)
	}
}

// checkNoGhosts follows a round of the watcher.
func (s *simulation) checkNoGhosts() {
	for i := range s.model.view.Agents {
		v := &s.model.view.Agents[i]
		t := s.actors[v.ID].tree
		s.require(!live(v) || !t.gone || !s.settled(t), "%s is %s, and its process has gone", v.ID, v.State)
	}
}
