package core_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// The part of the model that is about what meanwhile only believes.

const relapseDelay = 10 * time.Second

type belief struct {
	// presumed is what an ending closed, unless it was the harness's own word.
	presumed *closed
	// undone is set for the one input that undoes such an ending.
	undone    bool
	relapseAt time.Duration
	// overAt is when its turn was presumed to be over.
	overAt   time.Time
	directAt time.Time
}

type closed struct {
	asked, unreplied bool
	commands         []meanwhile.Command
	boots            int
}

// misread is a follower that takes something in a harness's files for what it is not.
func (s *simulation) misread() {
	a := s.someActor()
	if !s.up || a == nil {
		return
	}
	s.drain()
	if find(s.model.view, a.id) == nil {
		return
	}
	kind := pick(s, meanwhile.KindEnd, meanwhile.KindEnd, meanwhile.KindModelRequest)
	if a.parent == nil && a.tree.hooked && s.percent(50) {
		kind = meanwhile.KindIdle
	}
	s.happened("inferred "+string(kind), a.id)
	for _, other := range a.tree.actors {
		other.misread = other.misread || other.under(a)
	}
	m := &message{from: a, Event: event.New(a.id, kind)}
	m.EventID, m.At, m.Inferred = fmt.Sprint(s.next()), s.now.Wall, true
	m.Outcome = pick(s, meanwhile.StateDone, meanwhile.StateFailed, meanwhile.StateCancelled)
	_, _ = s.handle(m, false)
}

// at is when m happened, as far as meanwhile can tell.
func (s *simulation) at(m *message) time.Time {
	if m.At.After(s.now.Wall) {
		return s.now.Wall
	}
	return m.At
}

func (s *simulation) follows(c cause, t time.Time) bool {
	behind := t.Sub(s.at(c.message))
	return behind <= 0 || behind > 5*time.Second && !c.late && !c.message.Inferred
}

func (s *simulation) infer(m *message, was *meanwhile.Agent) {
	k := s.model.accounts[m.Agent]
	switch {
	case !live(was) || m.At.Before(k.directAt):
	case m.Kind == meanwhile.KindIdle:
		k.closeCalls()
		s.presumeIdle(m, k)
	case m.Kind == meanwhile.KindModelRequest:
		s.goOn(cause{message: m}, k)
	}
}

func (s *simulation) presumeIdle(m *message, k *account) {
	if !k.over {
		k.overAt = s.at(m)
	}
	k.closeTurn()
	k.over, k.relapseAt = true, 0
}

// goOn takes in an event of a live agent's.
func (s *simulation) goOn(c cause, k *account) {
	m := c.message
	if !m.Inferred && m.Kind != meanwhile.KindUsage && m.Kind != event.KindPoll {
		k.directAt = m.At
	}
	switch m.Kind {
	case meanwhile.KindStart, meanwhile.KindFinishing:
		k.relapseAt = 0
	case meanwhile.KindModelRequest, meanwhile.KindRetry, meanwhile.KindRecover, meanwhile.KindThinking,
		meanwhile.KindToolStart, meanwhile.KindBoundary, meanwhile.KindReport, meanwhile.KindInputNeeded:
		k.relapseAt = 0
		if !k.overAt.IsZero() && s.follows(c, k.overAt) {
			s.counts["undone idle"]++
			k.over, k.overAt = false, time.Time{}
		}
	}
}

// noteEnding follows each input after which v has ended.
func (s *simulation) noteEnding(c cause, k *account, was, v *meanwhile.Agent) {
	m := c.message
	own := m != nil && m.Agent == v.ID && !m.Inferred
	switch {
	case own && m.Kind == meanwhile.KindEnd:
		k.presumed = nil
	case was == nil || live(was) || k.undone:
		if k.relapseAt != 0 && s.now.Awake >= k.relapseAt {
			s.counts["relapse"]++
		}
		commands := k.presumed.waiting(s)
		if live(was) {
			commands = was.Commands
		}
		k.presumed = &closed{k.asked, k.unreplied, commands, s.boots}
	}
	if own && m.Kind != meanwhile.KindUsage && m.Kind != event.KindPoll {
		k.directAt = m.At
	}
}

// waiting leaves out the steers whose words a restart has lost.
func (c *closed) waiting(s *simulation) []meanwhile.Command {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.commands), func(command meanwhile.Command) bool {
		return c.boots != s.boots && strings.Contains(command.Text, "[redacted]")
	})
}

func (s *simulation) disproves(c cause, was *meanwhile.Agent) bool {
	m := c.message
	return !live(was) && s.model.accounts[m.Agent].presumed != nil &&
		m.Kind != meanwhile.KindEnd && m.Kind != event.KindPoll && s.follows(c, was.EndedAt)
}

// undo returns the agent as the event that disproves its ending finds it.
func (s *simulation) undo(m *message, was *meanwhile.Agent) *meanwhile.Agent {
	s.counts["undone ending"]++
	k, found := s.model.accounts[m.Agent], *was
	k.undone, k.unreplied, found.Commands = true, k.presumed.unreplied, k.presumed.waiting(s)
	if k.presumed.asked && k.misses > 0 {
		k.asked, k.misses = true, k.misses-1
	}
	windsDown := []meanwhile.Kind{meanwhile.KindToolEnd, meanwhile.KindText, meanwhile.KindUsage, meanwhile.KindInputGiven, meanwhile.KindCompactEnd}
	if slices.Contains(windsDown, m.Kind) && was.State != meanwhile.StateLost {
		k.relapseAt = s.now.Awake + relapseDelay
	}
	return &found
}

// relapses reports whether a, or an agent that takes it along, has shown nothing but that it was winding down.
func (s *simulation) relapses(a *actor) bool {
	k := s.model.accounts[a.id]
	return k != nil && k.relapseAt != 0 && s.now.Awake >= k.relapseAt || a.parent != nil && !a.background && s.relapses(a.parent)
}

// checkFiles holds that a status file is open just as long as its agent is at work.
func (s *simulation) checkFiles() {
	s.engine.Keep()
	s.observe(cause{})
	for i, v := range s.model.view.Agents {
		if v.StatusFile == "" || s.actors[v.ID].tree.filesUnsure {
			continue
		}
		data, err := os.ReadFile(v.StatusFile)
		s.require(err == nil, "%v", err)
		open := strings.Contains(string(data), "IN_PROGRESS")
		s.counts[map[bool]string{true: "open", false: "closed"}[open]+" status file"]++
		atWork := live(&s.model.view.Agents[i]) && !s.model.accounts[v.ID].over
		s.require(open == atWork || v.Activity != nil && !atWork, "%s is %s, and its status file is:\n%s", v.ID, v.State, data)
	}
}

// settle follows the checks of an input.
func (m *model) settle() {
	for _, v := range m.view.Agents {
		k := m.accounts[v.ID]
		k.undone = false
		if v.State.Ended() {
			k.relapseAt = 0
		}
	}
}
