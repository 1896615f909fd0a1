package probe

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// reportSlack is how long after it has started a command a shim may tell of its call.
const reportSlack = 2 * time.Second

// Claim is what an open call knows of its processes. One with no Tie gets none.
type Claim struct {
	Tie       *event.Tie
	StartedAt time.Time
}

// Tie returns, for each claim, the children of a harness that are certainly its
// call's, and then the rest. claims must be those of all the harness's open calls,
// and marks is by pid.
func Tie(claims []Claim, children []proc.Info, marks map[int]event.Marks) (tied [][]proc.Info, rest []proc.Info) {
	t := tying{claims, marks, make([][]proc.Info, len(claims)), slices.Clone(children)}
	for i, c := range claims {
		if c.Tie == nil || c.Tie.Marks.Command != "" {
			continue
		}
		for _, p := range children {
			if marks[p.PID].Value == c.Tie.Marks.Value {
				t.give(i, p)
			}
		}
	}
	// Each call that is settled may leave another with no rival.
	for {
		if !t.settle(sameText) && !t.settle(sameAgent) {
			return t.tied, t.rest
		}
	}
}

type tying struct {
	claims []Claim
	marks  map[int]event.Marks
	tied   [][]proc.Info
	rest   []proc.Info
}

func (t *tying) give(claim int, p proc.Info) {
	t.tied[claim] = append(t.tied[claim], p)
	t.rest = slices.DeleteFunc(t.rest, func(other proc.Info) bool { return other.PID == p.PID })
}

func sameText(want, got event.Marks) bool {
	return want.Command == got.Command || want.Words != "" && want.Words == got.Words
}

// sameAgent serves for a command that has left nothing of its text, as a script does.
func sameAgent(want, _ event.Marks) bool { return want.Value != "" }

// settle gives a call the only process that fits it and no other, and reports whether there was one.
func (t *tying) settle(fits func(want, got event.Marks) bool) bool {
	own := make([][]proc.Info, len(t.claims))
	for _, p := range t.rest {
		got := t.marks[p.PID]
		var fitting []int
		for i, c := range t.claims {
			if c.Tie != nil && c.Tie.Marks.Command != "" && t.tied[i] == nil &&
				c.Tie.Marks.Value == got.Value && fits(c.Tie.Marks, got) && p.Born.After(c.StartedAt.Add(-reportSlack)) {
				fitting = append(fitting, i)
			}
		}
		if len(fitting) == 1 {
			own[fitting[0]] = append(own[fitting[0]], p)
		}
	}
	i := slices.IndexFunc(own, func(processes []proc.Info) bool { return len(processes) == 1 })
	if i >= 0 {
		t.give(i, own[i][0])
	}
	return i >= 0
}
