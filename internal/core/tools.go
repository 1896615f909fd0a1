package core

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	maxCalls      = 256 // in one batch; later ones are not tracked
	maxTombstones = 32
)

// tools tracks a turn's calls. Hook processes race, so a call's end may come
// before its start, and either may come twice.
type tools struct {
	// Calls is the current batch in start order. It is emptied into Streak
	// and Ended once every call in it is complete.
	Calls []*call `json:"calls,omitempty"`
	// Ended holds the ids of the latest calls that have left Calls.
	Ended []string `json:"ended,omitempty"`
	// Overtaken holds the calls whose ends had not come by the latest boundary.
	Overtaken []*call `json:"overtaken,omitempty"`
	LastTool  string  `json:"lastTool,omitempty"`
	Streak    streak  `json:"streak,omitzero"`
}

type call struct {
	ID      string `json:"id,omitempty"`
	Tool    string `json:"tool,omitempty"`
	About   string `json:"about,omitempty"`
	Input   string `json:"input,omitempty"`
	Result  string `json:"result,omitempty"`
	Started bool   `json:"started,omitempty"`
	Ended   bool   `json:"ended,omitempty"`
	Failed  bool   `json:"failed,omitempty"`

	// Since leaves out Waited, the time for which the call waited on children.
	Since  time.Duration `json:"since,omitempty"`
	Waited time.Duration `json:"waited,omitempty"`
	// StartedAt and SharedAt are wall times, to be compared with the birth of
	// processes. From SharedAt on, another call was open under the same pid.
	StartedAt time.Time  `json:"startedAt,omitzero"`
	SharedAt  time.Time  `json:"sharedAt,omitzero"`
	Tie       *event.Tie `json:"tie,omitempty"`

	// OutputAt is when it last wrote, by the harness's word or by its processes.
	OutputAt time.Duration `json:"outputAt,omitempty"`
	lastLine string
	// Asked says that an aside for a check-in was made while it was open.
	Asked bool `json:"asked,omitempty"`

	Waits   bool         `json:"waits,omitempty"`
	Spawn   *event.Spawn `json:"spawn,omitempty"`
	Claimed bool         `json:"claimed,omitempty"` // a child has been matched with Spawn
}

func (c *call) open() bool { return c.Started && !c.Ended }

// working reports whether c is open and may have processes of its own.
func (c *call) working() bool { return c.open() && c.Spawn == nil && !c.Waits }

func (t *tools) oldest() *call { return t.first((*call).open) }

func (t *tools) first(match func(*call) bool) *call {
	if i := slices.IndexFunc(t.Calls, match); i >= 0 {
		return t.Calls[i]
	}
	return nil
}

// track returns the call that e is about, adding it if it is new, or nil if
// it is long over. Calls without an id are paired up by tool name.
func (t *tools) track(e *event.Event) *call {
	c := t.first(func(c *call) bool {
		if e.Call != "" {
			return c.ID == e.Call
		}
		return e.Kind == meanwhile.KindToolEnd && c.ID == "" && c.open() && (e.Tool == "" || e.Tool == c.Tool)
	})
	if c != nil || slices.Contains(t.Ended, e.Call) || len(t.Calls) >= maxCalls {
		return c
	}
	c = &call{ID: e.Call, Tool: e.Tool}
	t.Calls = append(t.Calls, c)
	return c
}

func (m *Machine) toolStart(a *Agent, e *event.Event) {
	t := &a.Turn
	c := t.track(e)
	if c == nil || c.Started {
		return
	}
	a.guardCall(e)
	c.Input, c.Spawn, c.Since, c.StartedAt = e.Digest, e.Spawn, m.now(), m.wall
	c.Waits, c.About, c.Tie = e.Waits, e.About, e.Tie
	if e.Late {
		c.StartedAt = m.timeOf(e)
	}
	if e.Tool != "" {
		c.Tool = e.Tool
	}
	if c.Ended {
		c.Started = true
		t.retireIfComplete()
		return
	}
	// A wait for the user may overtake the start of its call.
	switch in := t.Input; {
	case in == nil || in.Call != "":
	case in.Digest != "" && in.Digest == c.Input:
		in.Call = c.ID
	case !in.overtakes(m.now()):
		m.giveInput(a)
	}
	if c.Spawn == nil && !c.Waits {
		m.share(a, c)
	}
	c.Started, t.LastTool, t.Over, t.Stopping = true, c.Tool, false, false
	t.enter(phase{Phase: meanwhile.PhaseWorking})
}

func (m *Machine) toolEnd(a *Agent, e *event.Event) {
	t := &a.Turn
	c := t.track(e)
	if c == nil || c.Ended {
		m.endOvertaken(a, e)
		return
	}
	c.Ended, c.Result, c.Failed = true, e.Digest, e.Failed
	if !c.Started {
		c.Since, c.StartedAt, t.LastTool = m.now(), m.wall, c.Tool
	}
	m.recordCall(a, c)
	m.takeEffects(a, c, e)
	last := t.oldest() == nil
	if in := t.Input; in != nil && (last && !in.overtakes(m.now()) || c.ID != "" && c.ID == in.Call) {
		m.giveInput(a)
	}
	if last {
		t.enter(phase{Phase: meanwhile.PhasePreparing})
	}
	t.retireIfComplete()
}

func (m *Machine) takeEffects(a *Agent, c *call, end *event.Event) {
	m.change(a, end)
	if end.Leaves != "" {
		m.leaveRunning(a, c, end.Leaves)
	}
}

func (m *Machine) output(a *Agent, e *event.Event) {
	if c := a.Turn.first(func(c *call) bool { return c.open() && c.ID == e.Call }); c != nil {
		c.OutputAt, c.lastLine = m.now(), e.LastLine
	}
}

// closeCalls ends the batch, because the agent has moved on: a call that was
// denied or interrupted gets no end event.
func (m *Machine) closeCalls(a *Agent) {
	m.giveInput(a)
	for _, c := range a.Turn.Calls {
		if c.open() {
			m.recordCall(a, c)
		}
	}
	a.Turn.retire()
}

func (m *Machine) recordCall(a *Agent, c *call) {
	took := m.now() - c.Since + c.Waited
	m.record(a, history.Entry{Kind: history.Tool, At: c.StartedAt, Tool: c.Tool, About: c.About, DurationMs: took.Milliseconds(), Failed: c.Failed})
}

func (t *tools) retireIfComplete() {
	if t.first(func(c *call) bool { return !c.Started || !c.Ended }) == nil {
		t.retire()
	}
}

func (t *tools) retire() {
	for _, c := range t.Calls {
		t.Streak.add(c)
		if c.ID != "" {
			t.Ended = append(t.Ended, c.ID)
		}
	}
	if extra := len(t.Ended) - max(maxTombstones, len(t.Calls)); extra > 0 {
		t.Ended = t.Ended[extra:]
	}
	t.Calls = nil
}

// share notes that c, about to open, overlaps the other open calls under its pid.
func (m *Machine) share(a *Agent, c *call) {
	others := m.calling[a.process()]
	if len(others) == 0 {
		return
	}
	c.SharedAt = c.StartedAt
	if len(others) > 1 {
		return // they overlap one another, and are marked already
	}
	for _, other := range others {
		for _, oc := range other.Turn.Calls {
			if oc.working() && oc.SharedAt.IsZero() {
				oc.SharedAt = c.StartedAt
				m.markDirty(other)
			}
		}
	}
}

func (m *Machine) indexCalls(a *Agent) {
	var p Process
	// Where a harness does not say which call a blocked parent waits in, its
	// open calls are taken for that one, or no child's processes could be told.
	delegating := a.Shown.Phase == meanwhile.PhaseWaitingSubagents && a.Turn.first(func(c *call) bool { return c.open() && !c.working() }) == nil
	if a.Turn.first((*call).working) != nil && !delegating {
		p = a.process()
	}
	if p == a.callingIn {
		return
	}
	delete(m.calling[a.callingIn], a.ID)
	if len(m.calling[a.callingIn]) == 0 {
		delete(m.calling, a.callingIn)
	}
	a.callingIn = p
	if p.PID == 0 {
		return
	}
	if m.calling[p] == nil {
		m.calling[p] = map[string]*Agent{}
	}
	m.calling[p][a.ID] = a
}
