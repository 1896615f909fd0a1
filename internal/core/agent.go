package core

import (
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Agent is all that is known of one agent. The journal stores it as JSON, so
// fields may be added but not renamed. Durations named for a moment (Since,
// and so on) are awake times.
type Agent struct {
	ID        string            `json:"id"`
	Order     int64             `json:"order"`
	Parent    string            `json:"parent,omitempty"`
	Name      string            `json:"name,omitempty"`
	Label     string            `json:"label,omitempty"`
	Harness   string            `json:"harness,omitempty"`
	Project   string            `json:"project,omitempty"`
	Branch    string            `json:"branch,omitempty"`
	Model     string            `json:"model,omitempty"`
	Mode      string            `json:"mode,omitempty"`
	PID       int               `json:"pid,omitempty"`
	PIDStart  int64             `json:"pidStart,omitempty"`
	PIDSpace  string            `json:"pidSpace,omitempty"`
	Policy    *meanwhile.Policy `json:"policy,omitempty"`
	TurnLimit int               `json:"turnLimit,omitempty"`
	NoResume  bool              `json:"noResume,omitempty"`

	ChildrenUnguarded bool `json:"childrenUnguarded,omitempty"`
	TextOnly          bool `json:"textOnly,omitempty"`
	// GivenPolicy says that Policy was given to it or to an ancestor, and did not come from the settings.
	GivenPolicy bool `json:"givenPolicy,omitempty"`

	Background bool `json:"background,omitempty"`
	// Announced is set once a start has been seen; other events may come first.
	Announced bool `json:"announced,omitempty"`

	StartedAt time.Time `json:"startedAt"`
	// DirectAt is the At of the latest event that was not inferred.
	DirectAt time.Time       `json:"directAt,omitzero"`
	EndedAt  time.Time       `json:"endedAt,omitzero"`
	Outcome  meanwhile.State `json:"outcome,omitempty"`
	// Presumed marks an Outcome that is not the harness's own word. Undo is what that ending closed.
	Presumed bool  `json:"presumed,omitempty"`
	Undo     *undo `json:"undo,omitempty"`

	Error      *meanwhile.RetryError `json:"error,omitempty"`
	Attention  attention             `json:"attention,omitzero"`
	Repository string                `json:"repository,omitempty"`
	Terminal   *meanwhile.Terminal   `json:"terminal,omitempty"`

	Turn     turn     `json:"turn"`
	Shown    shown    `json:"shown"`
	Checkin  cycle    `json:"checkin"`
	Aside    *aside   `json:"aside,omitempty"`
	Tracking tracking `json:"tracking,omitzero"`
	Signals  []signal `json:"signals,omitempty"`
	// BackgroundCalls outlast the turn. Each has the id of its command.
	BackgroundCalls []*call `json:"backgroundCalls,omitempty"`

	Commands    []*command                       `json:"commands,omitempty"`
	Cannot      map[meanwhile.CommandKind]string `json:"cannot,omitempty"`
	Asides      *bool                            `json:"asides,omitempty"`
	StopsAtOnce bool                             `json:"stopsAtOnce,omitempty"`
	Interrupt   string                           `json:"interrupt,omitempty"`
	Notices     []notice                         `json:"notices,omitempty"`

	Tally     history.Tally `json:"tally,omitzero"`
	TalliedAt time.Duration `json:"talliedAt,omitempty"`

	usage
	Changes changes `json:"changes,omitzero"`
	Jumps   jumps   `json:"jumps,omitzero"`
	Session session `json:"session,omitzero"`

	said      *meanwhile.Said
	view      meanwhile.Agent
	listed    meanwhile.Subagent // as its parent's row last showed it
	wake      time.Duration
	alarm     int      // its place in Machine.alarms, from 1, or zero
	counted   standing // as Machine.active has it
	dirty     bool
	indexed   bool    // in Machine.editors
	callingIn Process // its key in Machine.calling, or zero
	// treeRevision is that of the latest change to it or to a descendant.
	treeRevision int64
}

// View is the agent as viewers see it. Its pointers and slices are shared and
// never written again.
func (a *Agent) View() meanwhile.Agent {
	v := a.view
	v.InputTokens, v.CachedTokens, v.OutputTokens, v.CostUSD = a.InputTokens, a.CachedTokens, a.OutputTokens, a.CostUSD
	v.Session = a.Session.draw()
	if a.current() {
		v.Said = a.said
	}
	return v
}

// Stored is View without what is only live.
func (a *Agent) Stored() meanwhile.Agent {
	v := a.View()
	v.Said = nil
	return v
}

func (a *Agent) live() bool { return a.Outcome == "" }

// active reports whether a parent has to wait for a.
func (a *Agent) active() bool {
	return a.Shown.State == meanwhile.StateRunning || a.Shown.State == meanwhile.StateNeedsInput
}

func (a *Agent) policy() meanwhile.Policy {
	if a.Policy == nil {
		return meanwhile.Policy{}
	}
	return *a.Policy
}

const defaultThreshold = 3 * time.Minute

func threshold(ms int64) time.Duration {
	if ms <= 0 {
		return defaultThreshold
	}
	return max(time.Second, millis(ms))
}

// millis converts ms, capped at a year so that sums and back-off cannot overflow.
func millis(ms int64) time.Duration {
	const year = 365 * 24 * time.Hour
	return time.Duration(min(ms, year.Milliseconds())) * time.Millisecond
}
