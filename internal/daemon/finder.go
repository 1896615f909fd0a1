package daemon

import (
	"maps"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

// finder checks the processes that agents run in, whichever namespace they are of.
type finder struct {
	home home.Home
	// found has each process's ID in the daemon's namespace, or a zero one if a
	// search did not show it. It spares a search in each round.
	found map[core.Process]proc.ID
	// samplers has one for each process that the daemon has sampled itself.
	samplers map[core.Process]*lookout.Sampler
}

func idOf(p core.Process) proc.ID {
	return proc.ID{PID: p.PID, Start: p.Start, Space: proc.Space(p.Space)}
}

// keep forgets all other processes, and with retry those that were not found.
func (f *finder) keep(processes []core.Process, retry bool) {
	before := f.found
	f.found = make(map[core.Process]proc.ID, len(processes))
	for _, p := range processes {
		if id, ok := before[p]; ok && (id.PID != 0 || !retry) {
			f.found[p] = id
		}
	}
	maps.DeleteFunc(f.samplers, func(p core.Process, _ *lookout.Sampler) bool { return f.found[p].PID == 0 })
}

// fate takes a lookout's word only for what the daemon cannot see.
func (f *finder) fate(p core.Process) proc.Fate {
	id, searched := f.found[p]
	if !searched {
		id = idOf(p)
	}
	local, fate := proc.Find(id)
	if !searched && (fate == proc.Running || p.Space != "" && proc.Space(p.Space) != proc.Here()) {
		f.found[p] = local
	}
	if fate == proc.Unknown && f.found[p].PID == 0 {
		return lookout.Fate(f.home, idOf(p))
	}
	return fate
}

// sees reports whether the daemon can read p's processes itself.
func (f *finder) sees(p core.Process) bool {
	_, fate := proc.Find(f.found[p])
	return fate == proc.Running
}

// sample is empty for a process that may be another with the same number.
func (f *finder) sample(p core.Process, q lookout.Question) lookout.Sample {
	switch {
	case p.Start == 0:
		return lookout.Sample{}
	case !f.sees(p):
		return lookout.Ask(f.home, idOf(p), q)
	case f.samplers[p] == nil:
		f.samplers[p] = &lookout.Sampler{Digest: f.home.Digester()}
	}
	return f.samplers[p].Take(f.found[p].PID, q)
}
