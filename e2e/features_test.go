//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

// needs is the features without which a scenario makes no sense.
type needs []adapter.Feature

// The features, for the scenarios' files, in which "harness" is not the package.
const (
	childCheckins = adapter.ChildCheckins
	rowOnScreen   = adapter.RowOnScreen
	cardOnScreen  = adapter.CardOnScreen
	canSteer      = adapter.Steer
	canStop       = adapter.Stop
)

// has reports whether the adapter declares all the features. One that declares
// none at all is held to every scenario, so that an omission hides nothing.
func (h *harness) has(features ...adapter.Feature) bool {
	declared := h.adapter.Features
	return len(declared) == 0 || !slices.ContainsFunc(features, func(f adapter.Feature) bool { return !declared.Has(f) })
}

// forEachHarnessWith runs a scenario on every harness that has the features.
func forEachHarnessWith(t *testing.T, features needs, scenario func(t *testing.T, h *harness)) {
	forEachHarnessWhere(t, func(h *harness) bool { return h.has(features...) }, scenario)
}

// hasBlockingChildren says that a child can share its parent's turn, and so its fate.
func (h *harness) hasBlockingChildren() bool { return h.await == nil }

func forEachHarnessWhere(t *testing.T, applies func(*harness) bool, scenario func(t *testing.T, h *harness)) {
	t.Parallel()
	for _, h := range harnesses {
		if applies(h) {
			t.Run(h.name, func(t *testing.T) {
				t.Parallel()
				scenario(t, h)
			})
		}
	}
}

// attached returns the command that starts the harness supervised, less its
// own arguments. flags are those of `run`, each followed by its value. A
// harness that has no `run` is installed, and gets them as variables.
func (w *world) attached(flags ...string) []string {
	w.t.Helper()
	if w.h.adapter.Launch != nil {
		return slices.Concat([]string{"meanwhile", "run"}, flags, []string{w.h.name})
	}
	w.meanwhile("install", w.h.name)
	w.meanwhile("status") // starts the daemon, as `run` does
	for flag := range slices.Chunk(flags, 2) {
		for _, def := range config.Definitions() {
			if def.Flag == strings.TrimPrefix(flag[0], "--") {
				w.env = append(w.env, def.Env+"="+flag[1])
			}
		}
	}
	return []string{w.h.name}
}

// startWith runs the harness supervised, with the flags of `run` and a prompt.
func (w *world) startWith(flags []string, prompt string, extra ...string) *process {
	command := slices.Concat(w.attached(flags...), w.h.print(prompt), extra)
	return w.startCommand(command[0], command[1:]...)
}
