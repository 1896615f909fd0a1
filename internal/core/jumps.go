package core

import (
	"cmp"
	"math/bits"

	"github.com/meanwhile/meanwhile"
)

const (
	defaultManyFiles = 15
	defaultSpendUSD  = 5
)

// jumps counts how often a figure has reached its threshold and then doubled.
type jumps struct {
	Files int `json:"files,omitempty"`
	Spend int `json:"spend,omitempty"`
}

func (a *Agent) jumps() (j jumps) {
	p := a.policy()
	j.Files = bits.Len(uint(a.Changes.InTurn / cmp.Or(max(p.ManyFiles, 0), defaultManyFiles)))
	if a.Parent != "" {
		j.Spend = bits.Len(uint(min(a.CostUSD/cmp.Or(max(p.SpendUSD, 0), defaultSpendUSD), 1<<30)))
	}
	return j
}

// jumped returns the signal whose figure has jumped since it was last called, or "".
func (a *Agent) jumped() meanwhile.SignalCode {
	before := a.Jumps
	a.Jumps = a.jumps()
	switch {
	case a.Jumps.Files > before.Files:
		return meanwhile.SignalManyFiles
	case a.Jumps.Spend > before.Spend:
		return meanwhile.SignalSpend
	}
	return ""
}

// evidence returns the signals about what a has changed and cost.
func (m *Machine) evidence(a *Agent) (signals []signal) {
	if a.Jumps.Files > 0 {
		signals = append(signals, signal{Code: meanwhile.SignalManyFiles, Since: m.now(), Count: a.Changes.InTurn})
	}
	if s := a.Changes.Shared; s.With != "" {
		signals = append(signals, signal{Code: meanwhile.SignalSharedFile, Since: m.now(), Count: len(s.Keys), With: s.With, WithLabel: s.Label, File: s.Path})
	}
	if a.Jumps.Spend > 0 {
		signals = append(signals, signal{Code: meanwhile.SignalSpend, Since: m.now(), CostUSD: a.CostUSD})
	}
	return signals
}
