//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// shimmed puts a copy of meanwhile behind a script, as a version manager does,
// and removes every other copy. It returns the copy.
func (w *world) shimmed(version string) string {
	versions, shim := filepath.Join(w.home, "versions"), filepath.Join(w.home, "bin", "meanwhile")
	copied := filepath.Join(versions, version, "meanwhile")
	w.unpackage()
	must(w.t, os.RemoveAll(versions))
	must(w.t, os.MkdirAll(filepath.Dir(copied), 0o700))
	must(w.t, os.MkdirAll(filepath.Dir(shim), 0o700))
	// By a child, since a file that this process has open for writing cannot be run.
	script := "#!/bin/sh\nexec " + adapter.ShellWords(copied) + ` "$@"`
	must(w.t, exec.Command("sh", "-c", `cp "$0" "$1" && echo "$2" >"$3" && chmod 700 "$3"`, filepath.Join(binDir, "meanwhile"), copied, script, shim).Run())
	return copied
}

func (w *world) mainIsInACall() bool {
	activity := w.agent("main").Activity
	return activity != nil && activity.Phase == meanwhile.PhaseTool
}

func TestAnInstallOutlivesItsVersionsFolder(t *testing.T) {
	scenario := func(t *testing.T, h *harness, install func(*world)) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.blocked("long")}}})
		install(w)
		w.shimmed("1.1.0")
		p := w.startPlain()
		w.wait("the call to be seen", w.mainIsInACall)
		w.release("long")
		p.finish()
		w.waitAllEnded()
		if h == claude || h == opencode {
			equal(t, "meanwhile's report tools", strings.Count(strings.Join(w.last("main").Tools, " "), "_report"), 1)
		}
		if r := w.doctor(); !r.OK {
			t.Errorf("doctor says %+v", r.Findings)
		}
	}
	forEachHarness(t, func(t *testing.T, h *harness) {
		scenario(t, h, func(w *world) {
			w.shimmed("1.0.0")
			w.meanwhile("install", h.name)
		})
	})
	t.Run("codex with no shim on PATH", func(t *testing.T) {
		t.Parallel()
		scenario(t, codex, func(w *world) {
			program := w.shimmed("1.0.0")
			must(t, os.Remove(filepath.Join(w.home, "bin", "meanwhile")))
			must(t, w.command(program, "install", "codex").Run())
			codexReview(w)
		})
	})
}

func TestARunOutlivesItsVersionsFolderAndItsDaemon(t *testing.T) {
	forEachHarnessWhere(t, canRun, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.blocked("before"), h.blocked("after")}}})
		w.shimmed("1.0.0")
		s := w.open().prompt()
		w.waitBlocked("before")
		w.shimmed("1.1.0")
		w.meanwhile("daemon", "stop")
		w.release("before")
		w.waitBlocked("after")
		w.wait("a new daemon to see the call", w.mainIsInACall)
		s.waitFor(inShell)
	})
}
