package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// maxJobs bounds an agent's edits that wait to be written. Later ones are
// dropped, except for the opening and closing of a run.
const maxJobs = 256

// tracking is what the core knows of an agent's status file. It decides what
// is written and when; a keeper does the writing, through NextWork and Worked.
// Jobs are stored with the agent, so a crash leaves no file unclosed.
type tracking struct {
	Plan *event.Plan `json:"plan,omitempty"`
	// Feature is the one that its dispatch prompt named.
	Feature string `json:"feature,omitempty"`
	// Doubt is set while the agent might have come from either of two prompts
	// that name different features.
	Doubt bool `json:"doubt,omitempty"`

	// Wanted is set from the start of a run until its file is opened, and Open
	// from then until it is closed.
	Wanted bool `json:"wanted,omitempty"`
	Open   bool `json:"open,omitempty"`
	// Closed is set from then until the next start, while the run may yet turn out to go on.
	Closed bool `json:"closed,omitempty"`
	// Working is set once the open run has made a call.
	Working bool  `json:"working,omitempty"`
	Jobs    []Job `json:"jobs,omitempty"`
	File    File  `json:"file,omitzero"`

	// Resumed holds the step lines that the agent has nearly ended on.
	Resumed []string `json:"resumed,omitempty"`

	latest int  // what Queued became with the newest job
	taken  bool // a keeper is at the oldest
}

// JobKind says what to do with a status file.
type JobKind string

// The kinds of job.
const (
	JobOpen   JobKind = "open"
	JobWork   JobKind = "work"  // the agent has begun to work
	JobAct    JobKind = "act"   // apply Action
	JobLine   JobKind = "line"  // apply Action, which came from prose and may be no more than that
	JobList   JobKind = "list"  // Steps is the agent's whole todo list
	JobMerge  JobKind = "merge" // Steps is a part of it
	JobRead   JobKind = "read"  // see where a file kept by hand stands
	JobClose  JobKind = "close"
	JobReopen JobKind = "reopen" // take back a close
)

// Job is one thing to do with a status file.
type Job struct {
	Kind    JobKind               `json:"kind"`
	At      time.Time             `json:"at"`
	Action  *meanwhile.StepAction `json:"action,omitempty"`
	Steps   []meanwhile.Step      `json:"steps,omitempty"`
	Outcome meanwhile.State       `json:"outcome,omitempty"`
}

// File is what a keeper remembers of a status file between jobs.
type File struct {
	Root    string `json:"root,omitempty"`
	Feature string `json:"feature,omitempty"`
	Path    string `json:"path,omitempty"`
	// Named says that the user or the prompt chose Feature.
	Named    bool      `json:"named,omitempty"`
	OpenedAt time.Time `json:"openedAt,omitzero"`
	// Sum is a hash of the keeper's last write. ByHand is set once the file is the agent's.
	Sum    string `json:"sum,omitempty"`
	ByHand bool   `json:"byHand,omitempty"`
	// Told is set once the agent has been told how to report steps.
	Told bool `json:"told,omitempty"`

	// ClosedOn is the id of the step that was open when the keeper closed the run.
	ClosedOn string `json:"closedOn,omitempty"`

	Step      *meanwhile.Step `json:"step,omitempty"`
	StepCount int             `json:"stepCount,omitempty"`
}

func (a *Agent) tracked() bool {
	p := a.policy()
	hasTable := a.Tracking.Plan != nil && len(a.Tracking.Plan.Modes) > 0
	return a.Project != "" && p.Steps != meanwhile.StepsOff &&
		(p.Steps == meanwhile.StepsOn || hasTable || p.Feature != "" && a.Parent != "")
}

func (m *Machine) queue(a *Agent, j Job) {
	t := &a.Tracking
	if len(t.Jobs) >= maxJobs && j.Kind != JobOpen && j.Kind != JobReopen && j.Kind != JobClose {
		return
	}
	if len(t.Jobs) == 0 {
		m.working = append(m.working, a)
	}
	t.Jobs = append(t.Jobs, j)
	m.queued++
	t.latest = m.queued
	m.markDirty(a)
}

// track turns what e says about steps into jobs.
func (m *Machine) track(a *Agent, e *event.Event) {
	t, at := &a.Tracking, m.timeOf(e)
	if e.Kind != meanwhile.KindStart {
		m.reopenFile(a)
	}
	if e.Action != nil || len(e.Steps) > 0 {
		m.openFile(a) // in whatever doubt: the agent has got ahead of its harness's files
	}
	// What was read from a file or from the spool may belong to an earlier run.
	if !t.Open || (e.Inferred || e.Late) && at.Before(a.StartedAt) {
		return
	}
	if e.Kind == meanwhile.KindToolStart && !t.Working {
		t.Working = true
		m.queue(a, Job{Kind: JobWork, At: at})
	}
	if t.File.ByHand && e.Kind == meanwhile.KindBoundary {
		m.queue(a, Job{Kind: JobRead, At: at})
	}
	if len(e.Steps) > 0 {
		kind := JobList
		if e.SomeSteps {
			kind = JobMerge
		}
		m.queue(a, Job{Kind: kind, At: at, Steps: e.Steps})
	}
	if e.Action != nil {
		m.queue(a, Job{Kind: JobAct, At: at, Action: e.Action})
	}
	for _, line := range e.StepLines {
		m.queue(a, Job{Kind: JobLine, At: at, Action: &line})
	}
	if e.Noted {
		m.useful(a, e)
	}
}

func (m *Machine) openFile(a *Agent) {
	if t := &a.Tracking; t.Wanted {
		t.Wanted, t.Open, t.Working, t.Resumed = false, a.tracked(), false, nil
		if t.Open {
			m.queue(a, Job{Kind: JobOpen, At: m.wall})
		}
	}
}

func (m *Machine) settleTracking(a *Agent) {
	t := &a.Tracking
	m.reopenFile(a)
	over := !a.live() || a.Shown.State == meanwhile.StateIdle
	if over || !t.Doubt || a.policy().Feature != "" {
		m.openFile(a)
	}
	if t.Open && over {
		t.Open, t.Closed, a.Notices = false, true, slices.DeleteFunc(a.Notices, func(n notice) bool { return n.Steps })
		m.queue(a, Job{Kind: JobClose, At: cmp.Or(a.EndedAt, m.wall), Outcome: a.Outcome})
	}
}

// endsOnStepLine reports whether a is about to end on nothing but a step
// line, which its parent would take for the result. Once for each step.
func (a *Agent) endsOnStepLine(e *event.Event) bool {
	t := &a.Tracking
	if !t.Open || t.File.ByHand || a.NoResume || a.Turn.Stopping || e.Late || !e.OnlyStepLines || len(e.StepLines) == 0 {
		return false
	}
	step := e.StepLines[0].Step
	if slices.Contains(t.Resumed, step) || len(t.Resumed) >= t.File.StepCount {
		return false
	}
	t.Resumed = append(t.Resumed, step)
	return true
}

// textIsSafe reports whether a would be resumed, and could afford it, if it
// answered with text alone. If not, it is never asked to write a step line.
func (m *Machine) textIsSafe(a *Agent) bool {
	parent := m.agents[a.Parent]
	return !a.NoResume && (parent == nil || !parent.ChildrenUnguarded) && (a.TurnLimit == 0 || a.TurnLimit > turnReserve)
}

// reopenFile takes back the closing of a run that goes on after all.
func (m *Machine) reopenFile(a *Agent) {
	if t := &a.Tracking; t.Closed && a.live() && !a.Turn.Over {
		t.Open, t.Closed, t.Working = true, false, false
		m.queue(a, Job{Kind: JobReopen, At: m.wall})
	}
}
