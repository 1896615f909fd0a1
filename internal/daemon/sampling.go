package daemon

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/probe"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

type callKey struct {
	agent, call string
	startedAt   int64
}

func keyOf(c core.OpenCall) callKey { return callKey{c.Agent, c.Call, c.StartedAt.UnixNano()} }

// followed is a long call between two rounds.
type followed struct {
	probe.Call
	last probe.Finding
	// lineAt is the date of the output whose last line has been read.
	lineAt time.Time
}

// harnessView is one harness's processes in one round, and whose they are.
type harnessView struct {
	lookout.Sample
	calls []core.OpenCall
	tied  [][]proc.Info // for each of calls
	rest  []proc.Info
}

// survey samples a harness, given all its open calls.
func survey(calls []core.OpenCall, roots map[int]bool, take func(lookout.Question) lookout.Sample) *harnessView {
	q := lookout.Question{Roots: roots}
	claims := make([]probe.Claim, len(calls))
	for i, c := range calls {
		claims[i] = probe.Claim{Tie: c.Tie, StartedAt: c.StartedAt}
		if c.Tie != nil {
			q.Shape = c.Tie.Shape
		}
	}
	v := &harnessView{Sample: take(q), calls: calls}
	v.tied, v.rest = probe.Tie(claims, v.Descendants, v.Marks)
	return v
}

// sampling is one round's look at the harnesses, each taken when it is first needed.
type sampling struct {
	*watcher
	open  map[core.Process][]core.OpenCall
	views map[core.Process]*harnessView
}

// sample tells the core, in one commit, what the long ones among the calls are doing.
func (w *watcher) sample(calls []core.OpenCall) {
	previous := w.calls
	w.calls = map[callKey]*followed{}
	for _, c := range calls {
		if !c.Long {
			continue
		}
		f := previous[keyOf(c)]
		if f == nil {
			f = &followed{Call: probe.Call{StartedAt: c.StartedAt, Ours: w.Ours}}
		}
		f.SharedAt, w.calls[keyOf(c)] = c.SharedAt, f
	}
	if len(w.calls) == 0 {
		return
	}
	s := sampling{w, map[core.Process][]core.OpenCall{}, map[core.Process]*harnessView{}}
	for _, c := range calls {
		s.open[c.Process] = append(s.open[c.Process], c)
	}
	seen := map[core.OpenCall]core.Observation{}
	for _, ofOne := range s.open {
		for i, c := range ofOne {
			if c.Long {
				seen[c] = s.observe(s.view(c.Process), i)
			}
		}
	}
	w.do(func(m *core.Machine, now core.Stamp) {
		for c, o := range seen {
			m.Observe(now, c, o)
		}
	})
}

func (s sampling) view(p core.Process) *harnessView {
	if s.views[p] == nil {
		roots := map[int]bool{}
		for _, c := range s.open[p] {
			if f := s.calls[keyOf(c)]; f != nil {
				for _, pid := range f.last.Roots {
					roots[pid] = !f.last.FlatOut
				}
			}
		}
		s.views[p] = survey(s.open[p], roots, func(q lookout.Question) lookout.Sample { return s.finder.sample(p, q) })
	}
	return s.views[p]
}

func (s sampling) observe(v *harnessView, i int) core.Observation {
	c := v.calls[i]
	f := s.calls[keyOf(c)]
	found := f.Sample(probe.Reading{At: v.At, Tied: v.tied[i], Others: v.rest, Waits: v.Waits, Outputs: v.Outputs})
	f.last = found
	o := core.Observation{State: found.State, Span: found.Span, Cause: meanwhile.Cause(found.Wait.On), Port: found.Wait.Port, OutputAt: found.OutputAt}
	var scrubber redact.Scrubber
	for _, name := range found.Programs {
		o.Programs = append(o.Programs, scrubber.Name(name))
	}
	if found.Wait.Holder != 0 {
		o.Holder = s.holder(c, found.Wait.Holder)
	}
	// A lookout's pids mean nothing here, and its file may hold no output.
	if c.ShowsOutput && len(v.tied[i]) == 1 && c.Tie.OutputFile && !found.OutputAt.Equal(f.lineAt) && s.finder.sees(c.Process) {
		f.lineAt, o.LastLine = found.OutputAt, new(probe.LastLine(v.tied[i][0], s.Environ, c.Project))
	}
	return o
}

// holder returns the agent with another call that has the process pid, or "".
func (s sampling) holder(waiter core.OpenCall, pid int) string {
	harnesses := []core.Process{waiter.Process}
	if s.finder.sees(waiter.Process) {
		above := ancestors(pid)
		for p := range s.open {
			if slices.Contains(above, s.finder.found[p].PID) {
				harnesses = append(harnesses, p)
			}
		}
	}
	for _, p := range harnesses {
		v := s.view(p)
		for i, c := range v.calls {
			if c != waiter && slices.ContainsFunc(proc.Flatten(v.tied[i]...), func(p proc.Info) bool { return p.PID == pid }) {
				return c.Agent
			}
		}
	}
	return ""
}

func ancestors(pid int) (pids []int) {
	for {
		if _, pid = proc.Identify(pid); pid == 0 || slices.Contains(pids, pid) {
			return pids
		}
		pids = append(pids, pid)
	}
}
