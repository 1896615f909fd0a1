package core_test

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
)

// The rules here hold each snapshot to the one before it and to the model.

func (s *simulation) checkRevision(before, after meanwhile.Snapshot) {
	if after.Revision < before.Revision || after.Revision == before.Revision && len(after.Agents) > 0 && !reflect.DeepEqual(unsaid(before.Agents), unsaid(after.Agents)) {
		s.require(false, "the revision went from %d to %d over:\n%s", before.Revision, after.Revision, cmp.Diff(before.Agents, after.Agents))
	}
	s.require(len(after.Agents) >= len(before.Agents), "an agent has vanished")
}

// checkLife holds that only an ending ends, that an agent that has just been heard from is
// not shown as ended unless its harness has said so, and that nothing else but a start reopens.
func (s *simulation) checkLife(c cause, was, v *meanwhile.Agent) {
	s.counts[string(v.State)]++
	s.require((v.Activity != nil) == (v.State == meanwhile.StateRunning) && (v.Input != nil) == (v.State == meanwhile.StateNeedsInput),
		"%s is %s with the activity %v and the input %v", v.ID, v.State, v.Activity, v.Input)
	a, m := s.actors[v.ID], c.message
	own := m != nil && m.from == a
	s.require(was != nil || own, "%s came from nowhere", v.ID)

	ending := m != nil && (m.Kind == meanwhile.KindEnd || m.Then == meanwhile.KindEnd && !resumed(c))
	mayEnd := c.lost == a.tree
	for above := a; ending && above != nil && !mayEnd; above = above.parent {
		mayEnd = above == m.from
		if above.background && !m.Exit {
			break
		}
	}
	mayEnd = mayEnd || s.relapses(a)
	switch {
	case own && ending && !m.Inferred && (live(was) || was == nil || m.Kind == meanwhile.KindEnd || s.model.accounts[v.ID].undone):
		s.require(!live(v), "%s is %s after its ending", v.ID, v.State)
	case own && m.Kind == meanwhile.KindStart:
		s.require(live(v), "%s is %s after its start", v.ID, v.State)
		if was != nil && !live(was) {
			s.counts["reopened agent"]++
		}
	case s.model.accounts[v.ID].undone:
		s.require(live(v), "%s has just been heard from, and is shown as %s", v.ID, v.State)
	case was == nil || live(was):
		s.require(live(v) || mayEnd, "nothing ended %s, and it is %s", v.ID, v.State)
		s.require((v.State == meanwhile.StateLost) == (c.lost == a.tree && !live(v)), "%s is %s", v.ID, v.State)
	default:
		s.require(v.State == was.State, "%s was %s, and is %s", v.ID, was.State, v.State)
	}
	if !live(v) {
		s.require(!slices.ContainsFunc(v.Commands, func(c meanwhile.Command) bool { return c.State == meanwhile.CommandRequested }), "a command waits for %s, which has ended", v.ID)
	}
}

func (s *simulation) checkCheckin(k *account, v *meanwhile.Agent) {
	a, state := s.actors[v.ID], v.Checkin.State
	s.counts[string(state)]++
	report := ""
	if v.Checkin.Report != nil {
		report = v.Checkin.Report.Current
	}
	s.require(report == k.report, "%s is shown to have reported %q, not %q", v.ID, report, k.report)

	wrong := (state == meanwhile.CheckinOff) == s.checkinsOn(a)
	switch state {
	case meanwhile.CheckinOff:
	case meanwhile.CheckinDue, meanwhile.CheckinWithheld:
		wrong = wrong || !k.overdue(a) && !k.takenBack && requested(v, meanwhile.CommandAsk) == 0
	default:
		wrong = wrong || k.overdue(a) && k.ticking || k.takenBack || k.asked != (state == meanwhile.CheckinAsked) ||
			!k.asked && (k.misses == 3) != (state == meanwhile.CheckinSuspended)
	}
	if wrong {
		s.require(false, "the check-in of %s is %s, with %+v and %+v", v.ID, state, *k, a.tree.policy)
	}
}

func (s *simulation) checkChildren(k *account, v *meanwhile.Agent) {
	waitsForAny := k.over
	for _, c := range k.calls {
		waitsForAny = waitsForAny || c.open && c.waits
	}
	var running, listed []string
	blocked := false
	for i := range s.model.view.Agents {
		if child := &s.model.view.Agents[i]; child.Parent == v.ID && live(child) && child.State != meanwhile.StateIdle {
			running, blocked = append(running, child.ID), blocked || waitsForAny || !child.Background
		}
	}
	s.require(v.State != meanwhile.StateIdle || k.over && !blocked, "%s is idle, with the children %v", v.ID, running)
	if v.Activity == nil || v.Activity.Phase == meanwhile.PhaseCompacting {
		return
	}
	s.require((v.Activity.Phase == meanwhile.PhaseWaitingSubagents) == blocked, "%s is %s, with the children %v", v.ID, v.Activity.Phase, running)
	if !blocked {
		s.require(!k.over, "%s is %s after its turn", v.ID, v.Activity.Phase)
		return
	}
	s.counts["waiting-subagents"]++
	for _, child := range v.Activity.Agents {
		listed = append(listed, child.ID)
		s.require(child.NeedsInput == s.needsInput(child.ID), "the row of %s is stale on %s", v.ID, child.ID)
	}
	s.require(v.Activity.SubagentCount == len(running) && slices.Equal(listed, running[:min(8, len(running))]),
		"%s counts %d children and lists %v, of %v", v.ID, v.Activity.SubagentCount, listed, running)
}

func hasSignal(v *meanwhile.Agent, code meanwhile.SignalCode) bool {
	return slices.ContainsFunc(v.Signals, func(s meanwhile.Signal) bool { return s.Code == code })
}

func (s *simulation) checkSignals(k *account, v *meanwhile.Agent) {
	open, long := false, false
	for _, c := range k.calls {
		open, long = open || c.open, long || c.open && s.now.Awake-c.since >= shortThreshold
	}
	if hasSignal(v, meanwhile.SignalLongTool) {
		s.counts["long-tool"]++
		s.require(long, "%s has a long-tool signal and no long call", v.ID)
	}
	var phase meanwhile.Phase
	if v.Activity != nil {
		phase = v.Activity.Phase
	}
	if phase != "" && phase != meanwhile.PhaseWaitingSubagents && phase != meanwhile.PhaseCompacting {
		s.require(open == (phase == meanwhile.PhaseTool), "%s is %s, and whether a call is open is %v", v.ID, phase, open)
	}
	waited := phase == meanwhile.PhaseWaitingModel && s.now.Wall.Sub(v.Activity.Since) >= shortThreshold
	if waited {
		s.counts["long-model-wait"]++
	}
	s.require(hasSignal(v, meanwhile.SignalLongModelWait) == waited, "%s has the signals %v", v.ID, v.Signals)
	s.require(hasSignal(v, meanwhile.SignalUnanswered) == (k.misses > 0 && !k.over && s.checkinsOn(s.actors[v.ID])), "%s has %d misses and the signals %v", v.ID, k.misses, v.Signals)
}

// checkTimers holds that a viewer's subtraction gives awake time, and that the
// wall clock moves nothing else.
func (s *simulation) checkTimers(c cause, was, v *meanwhile.Agent, then core.Stamp) {
	passed := s.now.Awake - then.Awake
	if c.onlyTime && passed == 0 {
		same := func(a, b meanwhile.Signal) bool {
			return a.Code == b.Code && then.Wall.Sub(a.Since) == s.now.Wall.Sub(b.Since)
		}
		s.require(v.State == was.State && v.Checkin == was.Checkin && slices.EqualFunc(was.Signals, v.Signals, same), "the wall clock changed %s", v.ID)
	}
	if v.Activity == nil {
		return
	}
	timer := s.now.Wall.Sub(v.Activity.Since)
	if was != nil && was.Activity != nil && was.Activity.Phase == v.Activity.Phase {
		want := then.Wall.Sub(was.Activity.Since) + passed
		s.require(timer == want, "the timer of %s reads %v, not %v", v.ID, timer, want)
	}
	s.require(timer >= 0 && timer <= s.now.Awake, "the timer of %s reads %v", v.ID, timer)
}

// checkRestart compares the new daemon's snapshot with what the old one would have now.
func (s *simulation) checkRestart(had meanwhile.Snapshot) {
	for i := range had.Agents {
		commands := slices.Clone(had.Agents[i].Commands)
		for j, c := range commands {
			if c.State == meanwhile.CommandRequested && strings.Contains(c.Text, "[redacted]") {
				commands[j].State, commands[j].Reason, commands[j].SettledAt = meanwhile.CommandExpired, "restart", s.now.Wall
			}
		}
		had.Agents[i].Commands = commands
	}
	if !reflect.DeepEqual(unsaid(had.Agents), unsaid(s.model.view.Agents)) {
		s.require(false, "a restart changed the snapshot (-before +after):\n%s", cmp.Diff(had.Agents, s.model.view.Agents))
	}
}

// checkFilter holds the snapshot of one agent's subtree to the whole.
func (s *simulation) checkFilter() {
	if len(s.model.view.Agents) == 0 {
		return
	}
	root, all := pick(s, s.model.view.Agents...).ID, s.percent(50)
	want := slices.DeleteFunc(slices.Clone(s.model.view.Agents), func(v meanwhile.Agent) bool {
		above := &v
		for above != nil && above.ID != root {
			above = find(s.model.view, above.Parent)
		}
		return above == nil || !all && !live(&v) && v.YourTurnSince.IsZero()
	})
	if got := s.engine.Snapshot(core.Filter{All: all, Tree: root}).Agents; !reflect.DeepEqual(got, want) {
		s.require(false, "the tree of %s (-want +got):\n%s", root, cmp.Diff(want, got))
	}
}

// checkBounds holds that no list in a stored agent grows with its age.
func (s *simulation) checkBounds() {
	const longest = 32
	var walk func(path string, v reflect.Value)
	walk = func(path string, v reflect.Value) {
		v = reflect.Indirect(v)
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				if field := v.Type().Field(i); field.Type != reflect.TypeFor[time.Time]() {
					walk(path+"."+field.Name, v.Field(i))
				}
			}
		case reflect.Slice, reflect.Map:
			s.require(v.Len() <= longest, "%s has %d entries", path, v.Len())
		}
	}
	_, agents := s.load()
	for _, a := range agents {
		walk(a.ID, reflect.ValueOf(a))
	}
}

func (s *simulation) needsInput(id string) bool {
	return slices.ContainsFunc(s.model.view.Agents, func(v meanwhile.Agent) bool {
		return v.ID == id && v.Input != nil || v.Parent == id && live(&v) && v.State != meanwhile.StateIdle && s.needsInput(v.ID)
	})
}
