// Package core is the state machine behind everything that meanwhile decides.
// It does no I/O, starts no goroutine and reads no clock: every input comes
// with a Stamp. A Machine is not safe for concurrent use.
//
// This is the way of one event, as package engine takes it:
//
//  1. Apply moves time on, takes in what the event says of its agent, and
//     returns the directives that it brings: at a boundary, say, a reminder.
//  2. If that queued a write to a status file, the caller does each NextWork
//     outside its lock, and hands the result to Worked.
//  3. TakeNotes adds the notes that the event can carry, which may tell of that file.
//  4. TakeChanges returns all that has changed. The caller stores it, and only
//     then passes the directives on, so that a crash doubles no reminder.
//  5. If they turn out not to have arrived, Undelivered takes them back.
//
// Every input begins with a Tick, so a caller ticks only for its viewers' sake.
package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Limits on what a Machine holds.
const (
	MaxLive  = 10_000
	MaxDepth = 32
	// MaxEnded is how many ended agents stay in memory, so that a late event
	// finds its agent ended and does not create it anew.
	MaxEnded = 1000
)

// clockSlack is how far the wall clock may drift from awake time before the
// published start times follow it. It absorbs the gap between two clock reads.
const clockSlack = 100 * time.Millisecond

// Stamp is the time of an input. Awake is the machine's cumulative awake
// time: it stands still in sleep, never runs backwards, and carries across
// restarts. Policy uses only Awake.
type Stamp struct {
	Wall  time.Time
	Awake time.Duration
}

// Override is the user's `checkins` switch, which beats every policy.
type Override string

// The overrides. The zero Override leaves the choice to each agent's policy.
const (
	OverrideOn  Override = "on"
	OverrideOff Override = "off"
)

// Header is the part of a Machine's state that belongs to no agent.
type Header struct {
	Revision int64         `json:"revision"`
	Started  int64         `json:"started"` // agents ever started; orders them
	Awake    time.Duration `json:"awake"`
	// Epoch is the wall time at which Awake would have been zero.
	Epoch time.Time `json:"epoch"`
}

// Changes is what a caller must store. Agents point into the Machine.
type Changes struct {
	Header  Header
	Agents  []*Agent
	Entries []history.Entry
}

// Machine is the state of all agents.
type Machine struct {
	header   Header
	host     string
	override Override
	wall     time.Time // of the input being applied

	agents   map[string]*Agent
	children map[string][]*Agent           // live ones by parent id, in start order
	active   map[string]census             // by parent id
	calling  map[Process]map[string]*Agent // agents with an open call, by process
	editors  map[string][]*Agent           // live agents, by the key of each file that they have changed
	ended    []*Agent                      // oldest first
	working  []*Agent                      // those with jobs for a keeper, longest waiting first
	queued   int
	alarms   alarms

	revisions revisions

	dirty   []*Agent
	entries []history.Entry
}

// New returns a Machine that carries on from a stored header and agents, of
// which it takes ownership. Both are empty for a first start.
func New(now Stamp, host string, override Override, header Header, agents []*Agent) *Machine {
	m := &Machine{
		header: header, host: host, override: override, revisions: revisions{absent: header.Revision},
		agents:   make(map[string]*Agent, len(agents)),
		children: map[string][]*Agent{},
		active:   map[string]census{},
		calling:  map[Process]map[string]*Agent{},
		editors:  map[string][]*Agent{},
	}
	slices.SortFunc(agents, byStart)
	for _, a := range agents {
		m.agents[a.ID] = a
		if a.live() {
			m.link(a)
			m.count(a)
		} else {
			m.ended = append(m.ended, a)
		}
	}
	slices.SortStableFunc(m.ended, func(a, b *Agent) int { return a.EndedAt.Compare(b.EndedAt) })
	for _, a := range agents {
		a.view, a.treeRevision = m.draw(a), header.Revision
		if len(a.Tracking.Jobs) > 0 {
			m.working = append(m.working, a)
		}
	}
	m.advance(now)
	for _, a := range agents {
		m.restoreCommands(a)
	}
	m.settleLive()
	return m
}

// SetOverride applies the user's switch to live and future agents.
func (m *Machine) SetOverride(now Stamp, o Override) {
	m.Tick(now)
	m.override = o
	m.settleLive()
}

// Live counts the agents that have not ended.
func (m *Machine) Live() int { return len(m.agents) - len(m.ended) }

// TakeChanges returns what has changed since it was last called.
func (m *Machine) TakeChanges() Changes {
	c := Changes{Header: m.header, Agents: m.dirty, Entries: m.entries}
	for _, a := range m.dirty {
		a.dirty = false
	}
	m.dirty, m.entries = nil, nil
	return c
}

// Rewrite counts every agent among the changes, for a journal that has lost them.
func (m *Machine) Rewrite() {
	for _, a := range m.agents {
		m.markDirty(a)
	}
}

func (m *Machine) advance(now Stamp) {
	m.wall = now.Wall.UTC().Truncate(time.Millisecond)
	m.header.Awake = max(m.header.Awake, now.Awake)
	epoch := m.wall.Add(-m.header.Awake)
	if epoch.Sub(m.header.Epoch).Abs() > clockSlack {
		m.header.Epoch = epoch
		m.settleLive()
	}
}

func (m *Machine) now() time.Duration { return m.header.Awake }

// wallOf converts an awake time for viewers, who have only a wall clock.
func (m *Machine) wallOf(awake time.Duration) time.Time {
	return m.header.Epoch.Add(awake).Truncate(time.Millisecond)
}

func (m *Machine) settleLive() {
	for _, a := range m.sorted((*Agent).current) {
		m.settle(a)
	}
}

func (m *Machine) sorted(keep func(*Agent) bool) []*Agent {
	var agents []*Agent
	for _, a := range m.agents {
		if keep(a) {
			agents = append(agents, a)
		}
	}
	slices.SortFunc(agents, byStart)
	return agents
}

func byStart(a, b *Agent) int { return cmp.Compare(a.Order, b.Order) }

// touch must follow every change to an agent.
func (m *Machine) touch(a *Agent) {
	m.markDirty(a)
	m.settle(a)
}

func (m *Machine) markDirty(a *Agent) {
	if !a.live() {
		m.revisions.ended++
	}
	if !a.dirty {
		a.dirty = true
		m.dirty = append(m.dirty, a)
	}
}

// settle derives all that follows from an agent's facts and the time, and
// passes a visible change on to its parent.
func (m *Machine) settle(a *Agent) {
	a.wake = never
	m.tally(a)
	if a.parked() {
		a.Turn.Leaving.By = m.now() + pendingPatience // in case this is where its wait ends
	}
	m.settlePhase(a)
	a.wake = min(a.wake, a.leavesAt())
	recounted := m.count(a)
	m.settleCheckin(a)
	m.settleAside(a)
	m.settleSignals(a)
	m.settleAttention(a)
	m.settleTracking(a)
	m.indexCalls(a)
	m.indexFiles(a)
	m.alarms.set(a)
	if m.redraw(a) {
		m.markDirty(a)
	}
	if listed := m.drawSubagent(a); recounted || listed != a.listed {
		a.listed = listed
		m.settleID(a.Parent)
	}
}

func (m *Machine) settleID(id string) {
	if a := m.agents[id]; a != nil {
		m.settle(a)
	}
}

func (m *Machine) record(a *Agent, e history.Entry) {
	e.Agent = a.ID
	if e.At.IsZero() {
		e.At = m.wall
	}
	m.entries = append(m.entries, e)
}
