// Package probe decides from process samples whether a long tool call is busy.
package probe

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// birthSlack allows for the coarse clock that dates processes, and for a
	// harness that reports a call just after it has launched it.
	birthSlack = 250 * time.Millisecond
	// helperWindow is how soon after a call's start an older process, such as
	// a persistent shell, must have launched one for it to count as the
	// call's. Later ones are more likely a dev server's or a watcher's.
	helperWindow = 2 * time.Second

	// A verdict covers minSamples to maxSamples samples.
	minSamples, maxSamples = 3, 6
	// Below both rates a process is only ticking over, as idle runtimes do.
	busyCPUShare    = 0.02
	busyBytesPerSec = 1024

	maxPrograms = 4

	// keepAwake is what a harness on macOS starts, and starts afresh, for as long as it works.
	keepAwake = "caffeinate"
)

// Call follows one tool call. Fill in the exported fields and call Sample
// about once a second.
type Call struct {
	// Processes born from StartedAt on may be the call's own. Those born
	// after SharedAt, if it is set, may as well belong to another call.
	StartedAt, SharedAt time.Time
	// Ours is the name of meanwhile's own processes, which a harness also
	// starts and which belong to no call.
	Ours string

	samples []sample
}

type sample struct {
	at    time.Time
	roots map[int]usage
}

type usage struct {
	cpu time.Duration
	io  int64
	// These are set if they are for any of the processes.
	unread, diskOnly bool
}

// Finding is what a call's processes have been doing for the last Span.
type Finding struct {
	State    meanwhile.ProcessState
	Span     time.Duration
	Programs []string
}

// Sample takes the descendants of the agent's process. A repeat of the last sample counts once.
func (c *Call) Sample(now time.Time, descendants []proc.Info) Finding {
	roots := c.roots(descendants, true)
	next := sample{at: now, roots: map[int]usage{}}
	for _, root := range roots {
		var u usage
		walk(root, func(p proc.Info) {
			u = usage{u.cpu + p.CPU, u.io + p.IO, u.unread || p.Unread, u.diskOnly || p.DiskOnly}
		})
		next.roots[root.PID] = u
	}
	if n := len(c.samples); n > 0 && c.samples[n-1].at.Equal(now) {
		c.samples = c.samples[:n-1]
	}
	c.samples = append(c.samples[max(0, len(c.samples)-maxSamples+1):], next)

	own := Finding{State: meanwhile.ProcessUnknown}
	doubt := false
	for _, root := range roots {
		state, span := c.state(root.PID)
		switch {
		case span == 0: // such as a hook or a status line, gone by the next sample
		case !c.SharedAt.IsZero() && root.Born.After(c.SharedAt.Add(-birthSlack)):
			doubt = doubt || state != meanwhile.ProcessInactive
		default:
			if state == meanwhile.ProcessBusy {
				own.State = state
			}
			doubt = doubt || state == meanwhile.ProcessUnknown
			own.Span = max(own.Span, span)
			walk(root, func(p proc.Info) { own.Programs = append(own.Programs, p.Name) })
		}
	}
	if own.State != meanwhile.ProcessBusy {
		if own.Span == 0 || doubt {
			return Finding{State: meanwhile.ProcessUnknown}
		}
		own.State = meanwhile.ProcessInactive
	}
	slices.Sort(own.Programs)
	own.Programs = slices.Compact(own.Programs)
	own.Programs = own.Programs[:min(len(own.Programs), maxPrograms)]
	return own
}

// roots returns the topmost processes that are young enough to be the call's.
func (c *Call) roots(processes []proc.Info, direct bool) (roots []proc.Info) {
	for _, p := range processes {
		age := p.Born.Sub(c.StartedAt)
		switch {
		case p.Name == c.Ours, p.Name == keepAwake && len(p.Children) == 0:
		case age < -birthSlack:
			roots = append(roots, c.roots(p.Children, false)...)
		case direct || age < helperWindow:
			roots = append(roots, p)
		}
	}
	return roots
}

// state compares a root's usage now with the oldest sample that has it. The
// span between them is zero if there are too few to tell.
func (c *Call) state(pid int) (state meanwhile.ProcessState, span time.Duration) {
	i := slices.IndexFunc(c.samples, func(s sample) bool { _, ok := s.roots[pid]; return ok })
	if len(c.samples)-i < minSamples {
		return meanwhile.ProcessUnknown, 0
	}
	first, last := c.samples[i], c.samples[len(c.samples)-1]
	span = last.at.Sub(first.at)
	from, to := first.roots[pid], last.roots[pid]
	// Totals fall when a process leaves without being waited for: also activity.
	cpu, io := (to.cpu - from.cpu).Abs(), max(to.io-from.io, from.io-to.io)
	switch {
	case cpu.Seconds() >= busyCPUShare*span.Seconds(), from.unread == to.unread && float64(io) >= busyBytesPerSec*span.Seconds():
		return meanwhile.ProcessBusy, span
	case from.unread, to.unread, to.diskOnly && cpu > 0: // it may be a download
		return meanwhile.ProcessUnknown, span
	}
	return meanwhile.ProcessInactive, span
}

func walk(p proc.Info, visit func(proc.Info)) {
	visit(p)
	for _, child := range p.Children {
		walk(child, visit)
	}
}
