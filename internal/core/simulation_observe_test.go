package core_test

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

// observe must follow every input.
func (s *simulation) observe(c cause) {
	s.counts["inputs"]++
	before, then := s.model.view, s.model.at
	after := s.engine.Snapshot(core.Filter{All: true})
	s.model.view, s.model.at = after, s.now
	for _, k := range s.model.accounts {
		if k.ticking {
			k.quiet += s.now.Awake - then.Awake
		}
	}

	if m := c.message; m != nil && s.model.seen[m.EventID] {
		s.require(len(c.directives) == 0, "a repeat brought %v", c.directives)
		s.require(c.late && m.spooled || after.Revision == before.Revision, "a repeat changed something")
		if c.late && m.Copy == 0 {
			s.takeBack(m, find(before, m.Agent), find(after, m.Agent))
		}
		c.message = nil
	} else if m != nil && (m.Kind != event.KindPoll || find(before, m.Agent) != nil) {
		s.model.seen[m.EventID] = m.Kind != event.KindPoll || len(c.directives) > 0
		s.apply(c, find(before, m.Agent))
		if s.journal.broken && len(c.directives) > 0 {
			s.takeBack(m, find(before, m.Agent), find(after, m.Agent))
		}
	}

	s.checkRevision(before, after)
	defer s.model.settle()
	for i := range after.Agents {
		v := &after.Agents[i]
		was, k := find(before, v.ID), s.model.accounts[v.ID]
		s.checkLife(c, was, v)
		if !live(v) {
			s.noteEnding(c, k, was, v)
			k.closeTurn()
			k.ticking = false
			continue
		}
		k.ticking = v.Activity != nil && v.Activity.Phase != meanwhile.PhaseWaitingSubagents && !k.over
		k.takenBack = k.takenBack && s.checkinsOn(s.actors[v.ID])
		s.checkCheckin(k, v)
		s.checkChildren(k, v)
		s.checkSignals(k, v)
		s.checkTimers(c, was, v, then)
	}
}

// apply takes in an event that the core has not had before. was is its agent until then.
func (s *simulation) apply(c cause, was *meanwhile.Agent) {
	m := c.message
	if m.Inferred {
		s.infer(m, was)
		return
	}
	if was == nil || !live(was) && m.Kind == meanwhile.KindStart {
		s.model.accounts[m.Agent] = &account{calls: map[string]call{}}
	} else if s.disproves(c, was) {
		was = s.undo(m, was)
	} else if !live(was) {
		s.require(len(c.directives) == 0, "an agent that is %s brought %v", was.State, c.directives)
		return
	}
	a, k := m.from, s.model.accounts[m.Agent]
	s.require(!c.late || len(c.directives) == 0, "a spooled event brought %v", c.directives)
	for _, d := range c.directives {
		answers := map[meanwhile.DirectiveKind][]meanwhile.Kind{
			"remind": {"boundary"}, "steer": {"boundary"}, "stop": {"boundary", "poll"}, "note": {"boundary", "start"}, "resume": {"finishing"},
		}
		s.require(slices.Contains(answers[d.Kind], m.Kind), "%s brought %s", m.Kind, d.Kind)
	}

	s.goOn(c, k)
	heard := m.Kind == meanwhile.KindReport || a.parent != nil || a.tree.policy.Scope == meanwhile.ScopeAll
	if heard && (m.report != "" || m.prose && a.parent == nil) {
		k.quiet, k.misses, k.asked, k.takenBack = 0, 0, false, false
		if m.report != "" {
			k.report = m.report
		}
	}
	switch m.Kind {
	case meanwhile.KindStart:
		if k.over || k.announced && a.parent == nil {
			k.closeTurn()
			k.closeCalls()
			k.quiet, k.over, k.stopping, k.overAt = 0, false, false, time.Time{}
		}
		k.announced = true
	case meanwhile.KindToolStart:
		if _, known := k.calls[m.Call]; !known {
			k.calls[m.Call] = call{open: true, waits: m.Waits, since: s.now.Awake}
			k.over, k.stopping, k.unreplied = false, false, false
		}
	case meanwhile.KindToolEnd:
		k.calls[m.Call] = call{}
	case meanwhile.KindModelRequest, meanwhile.KindRetry, meanwhile.KindRecover:
		k.closeCalls()
		k.over = false
	case meanwhile.KindCompactStart:
		k.closeCalls()
	case meanwhile.KindBoundary, event.KindPoll:
		s.boundary(c, k, was)
	case meanwhile.KindFinishing:
		k.closeCalls()
		s.require(c.brought("resume") == 0 || len(c.directives) == 1 && m.bare && (k.unreplied || m.Guarded) && !k.stopping, "a resume guards no bare first reply: %+v", *k)
		k.unreplied = false
		if m.Then == meanwhile.KindIdle && !resumed(c) {
			s.presumeIdle(m, k)
		}
	case meanwhile.KindIdle:
		k.closeCalls()
		k.closeTurn()
		k.over, k.overAt, k.relapseAt = true, time.Time{}, 0
	}
}

// resumed reports whether the core or the hook keeps a finishing agent going.
func resumed(c cause) bool { return c.message.Guarded || c.brought("resume") > 0 }

func (s *simulation) boundary(c cause, k *account, was *meanwhile.Agent) {
	m, a := c.message, c.message.from
	if m.Kind == meanwhile.KindBoundary {
		k.closeCalls()
	}
	if requested(was, meanwhile.CommandStop) > 0 && !c.late {
		s.require(len(c.directives) == 1 && c.brought("stop") == 1, "a stop was waiting, and the reply is %v", c.directives)
		k.closeTurn()
		k.stopping, k.stoppedBy = true, m.EventID
		a.stopsSent++
		return
	}
	s.require(c.brought("stop") == 0, "a stop came from nowhere")
	if k.stopping || m.Kind == event.KindPoll {
		s.require(len(c.directives) == 0, "an agent that is stopping brought %v", c.directives)
		return
	}
	steers := requested(was, meanwhile.CommandSteer)
	if c.late || m.Withhold == "compaction-near" {
		steers = 0
	}
	s.require(c.brought("steer") == steers, "%d steers left, of %d", c.brought("steer"), steers)

	userAsked := requested(was, meanwhile.CommandAsk) > 0
	due := was != nil && (was.Checkin.State == meanwhile.CheckinDue || was.Checkin.State == meanwhile.CheckinWithheld)
	want := 0
	if (due || userAsked) && !c.late && m.Withhold == "" && !a.noResume {
		want = 1
	}
	// That it was shown as due neither early nor late is checkCheckin's part.
	s.require(c.brought("remind") == want, "%d reminders left, and %d should have: %+v", c.brought("remind"), want, *k)

	k.unreplied = false
	k.boundaries++
	if k.asked && k.boundaries == 2 {
		k.closeTurn()
	}
	if want == 0 {
		return
	}
	if userAsked {
		s.counts["reminder on request"]++
		k.misses = min(k.misses, 2)
	} else if k.misses > 0 {
		s.counts["reminder after a miss"]++
	}
	k.quiet, k.asked, k.askedBy, k.boundaries, k.unreplied, k.takenBack = 0, true, m.EventID, 0, true, false
}

// takeBack follows word that the reply to m did not arrive.
func (s *simulation) takeBack(m *message, was, is *meanwhile.Agent) {
	k := s.model.accounts[m.Agent]
	if k.askedBy == m.EventID {
		s.counts["remind taken back"]++
		if !k.asked {
			k.misses = max(0, k.misses-1)
		}
		k.takenBack, k.asked, k.askedBy, k.unreplied = k.asked, false, "", false
	}
	if k.stoppedBy == m.EventID {
		s.counts["stop taken back"]++
		k.stopping, k.stoppedBy = false, ""
	}
	if requested(is, meanwhile.CommandSteer) > requested(was, meanwhile.CommandSteer) {
		s.counts["steer taken back"]++
	}
}
