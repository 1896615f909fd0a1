// Package probe decides from process samples whose a process is, whether a long
// tool call is busy, and what it waits on.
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

	// A loop that starts `sleep` passes those rates by that alone, and stays below these.
	pollCPUShare    = 0.1
	pollBytesPerSec = 128 << 10

	maxPrograms = 4

	// keepAwake is what a harness on macOS starts, and starts afresh, for as long as it works.
	keepAwake = "caffeinate"
)

// Call follows one tool call. Fill in the exported fields and call Sample
// about once a second.
type Call struct {
	// Where none is tied to the call, processes born from StartedAt on may be its
	// own. Those born after SharedAt, if it is set, may as well belong to another call.
	StartedAt, SharedAt time.Time
	// Ours is the name of meanwhile's own processes, which a harness also
	// starts and which belong to no call.
	Ours string

	samples  []sample
	outputAt time.Time
}

type sample struct {
	at    time.Time
	roots map[int]usage
	wait  proc.Wait
}

type usage struct {
	cpu       time.Duration
	io, wrote int64
	// These are set if they are for any of the processes.
	unread, diskOnly bool
}

// Finding is what a call's processes have been doing for the last Span.
type Finding struct {
	State    meanwhile.ProcessState
	Span     time.Duration
	Programs []string
	// Wait is set only for a call that is inactive, and OutputAt if it was seen to write.
	Wait     proc.Wait
	OutputAt time.Time
	// Roots are the pids whose trees the next Reading should cover. With FlatOut it needs no waits.
	Roots   []int
	FlatOut bool
}

// Reading is the processes of the agent's harness at one moment.
type Reading struct {
	At time.Time
	// Tied are certainly the call's, and Others are not certainly any call's.
	Tied, Others []proc.Info
	Waits        map[int]proc.Wait
	Outputs      map[int]proc.Output
}

// Sample takes a reading. A repeat of the last one counts once.
func (c *Call) Sample(r Reading) Finding {
	roots, own := r.Tied, r.Tied
	if len(roots) == 0 {
		roots = c.roots(r.Others, true)
		own = slices.DeleteFunc(slices.Clone(roots), func(p proc.Info) bool {
			return !c.SharedAt.IsZero() && p.Born.After(c.SharedAt.Add(-birthSlack))
		})
	}
	next := sample{at: r.At, roots: map[int]usage{}, wait: waitOf(own, r.Waits)}
	for _, root := range roots {
		var u usage
		for _, p := range proc.Flatten(root) {
			u = usage{u.cpu + p.CPU, u.io + p.IO, u.wrote + p.Wrote, u.unread || p.Unread, u.diskOnly || p.DiskOnly}
		}
		next.roots[root.PID] = u
	}
	if n := len(c.samples); n > 0 && c.samples[n-1].at.Equal(r.At) {
		c.samples = c.samples[:n-1]
	}
	c.samples = append(c.samples[max(0, len(c.samples)-maxSamples+1):], next)
	c.noteOutput(own, r.Outputs)

	found := c.judge(roots, own)
	found.OutputAt = c.outputAt
	for _, root := range own {
		state, _ := c.state(root.PID, pollCPUShare, pollBytesPerSec)
		found.Roots, found.FlatOut = append(found.Roots, root.PID), found.FlatOut || state == meanwhile.ProcessBusy
	}
	return found
}

// judge is given the processes that may be the call's, and those of them that can be no other's.
func (c *Call) judge(roots, own []proc.Info) Finding {
	wait := c.wait()
	cpuShare, bytesPerSec := busyCPUShare, float64(busyBytesPerSec)
	if wait.On == proc.Sleep {
		cpuShare, bytesPerSec = pollCPUShare, pollBytesPerSec
	}
	found := Finding{State: meanwhile.ProcessUnknown}
	doubt := false
	for _, root := range roots {
		state, span := c.state(root.PID, cpuShare, bytesPerSec)
		switch {
		case span == 0: // such as a hook or a status line, gone by the next sample
		case !slices.ContainsFunc(own, func(p proc.Info) bool { return p.PID == root.PID }):
			doubt, wait = doubt || state != meanwhile.ProcessInactive, proc.Wait{}
		default:
			if state == meanwhile.ProcessBusy {
				found.State = state
			}
			doubt = doubt || state == meanwhile.ProcessUnknown
			found.Span = max(found.Span, span)
			for _, p := range proc.Flatten(root) {
				found.Programs = append(found.Programs, p.Name)
			}
		}
	}
	if found.State != meanwhile.ProcessBusy {
		if found.Span == 0 || doubt {
			return Finding{State: meanwhile.ProcessUnknown}
		}
		found.State, found.Wait = meanwhile.ProcessInactive, wait
	}
	slices.Sort(found.Programs)
	found.Programs = slices.Compact(found.Programs)
	found.Programs = found.Programs[:min(len(found.Programs), maxPrograms)]
	return found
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
func (c *Call) state(pid int, cpuShare, bytesPerSec float64) (state meanwhile.ProcessState, span time.Duration) {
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
	case cpu.Seconds() >= cpuShare*span.Seconds(), from.unread == to.unread && float64(io) >= bytesPerSec*span.Seconds():
		return meanwhile.ProcessBusy, span
	case from.unread, to.unread, to.diskOnly && cpu > 0: // it may be a download
		return meanwhile.ProcessUnknown, span
	}
	return meanwhile.ProcessInactive, span
}
