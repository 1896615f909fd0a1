//go:build e2e && upgrade

// These tests build release 0.1.0 from git's history, which a clone may lack.
// So they are apart from the suite, and `make e2e-upgrade` runs them.

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

var recordInstalls = flag.Bool("record-installs", false, "write what release 0.1.0 installs into testdata")

// buildOld gives the old hook the two seconds that build gives the new one.
const buildOld = `set -e; mkdir "$0"; git -C .. archive d094841 | tar -x -C "$0"; cd "$0"
sed 's/^const Deadline = 250 /const Deadline = 2000 /' internal/hook/hook.go >patched; mv patched internal/hook/hook.go
go build -o program ./cmd/meanwhile`

var oldProgram = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(binDir, "0.1.0")
	if out, err := exec.Command("sh", "-c", buildOld, dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building release 0.1.0: %w\n%s", err, out)
	}
	return filepath.Join(dir, "program"), nil
})

// place installs a program over the one on PATH, as docs/release.md says to.
func (w *world) place(program string) {
	must(w.t, os.MkdirAll(filepath.Join(w.home, "bin"), 0o700))
	must(w.t, exec.Command("install", program, filepath.Join(w.home, "bin", "meanwhile")).Run())
}

func newOldWorld(t *testing.T, h *harness, script scripted.Script) *world {
	program, err := oldProgram()
	must(t, err)
	w := newWorld(t, h, script)
	w.unpackage()
	w.place(program)
	return w
}

func (w *world) daemonRelease() string {
	status, _ := w.daemon.Status(w.t.Context())
	return status.Release
}

func TestOldProgramInstallsWhatIsRecorded(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newOldWorld(t, h, scripted.Script{})
		got := installed{Before: w.settings()}
		must(t, w.command("meanwhile", "install", h.name).Run())
		got.After = w.settings()
		if *recordInstalls {
			data, err := json.MarshalIndent(got, "", "\t")
			must(t, err)
			must(t, os.MkdirAll(filepath.Dir(recordedInstall(h)), 0o700))
			must(t, os.WriteFile(recordedInstall(h), append(data, '\n'), 0o600))
		}
		var want installed
		must(t, json.Unmarshal([]byte(w.read(recordedInstall(h))), &want))
		equal(t, "the install", got, want)
	})
}

func TestOldProgramsSessionGoesOnAcrossAnUpgrade(t *testing.T) {
	const message = "Leave the generated files alone."
	scenario := func(t *testing.T, h *harness, open func(*world) *screen) {
		quiet, answer, again := scripted.NewGate(), scripted.NewGate(), scripted.NewGate()
		script, name := reminded(h, h.echo("one").After(quiet), h.echo("two").After(answer), h.blocked("long"), h.echo("three").After(again))
		part := script[name]
		answers := 0
		// The second answer is by the tool, which the old MCP server or shim still offers.
		part.Persona = func(c scripted.Cue) scripted.Step {
			answers++
			if answers == 1 {
				return scripted.TextOnly(c)
			}
			return scripted.ByTool(c)
		}
		script[name] = part
		w := newOldWorld(t, h, script)
		w.write(filepath.Join(w.home, ".config", "meanwhile", "config.toml"), "[checkins]\nscope = \"all\"\n")
		s := open(w).prompt()
		w.openWhenDue(name, quiet)
		w.wait("the reminder", answer.Reached)
		id := w.agent(name).ID
		w.meanwhile("steer", id, message)
		equal(t, "the first daemon", w.daemonRelease(), "0.1.0")

		w.place(filepath.Join(binDir, "meanwhile"))
		w.meanwhile("status")
		w.waitEqual("the daemon", func() any { return w.daemonRelease() }, buildinfo.Release)
		answer.Open()
		w.waitBlocked("long")
		w.waitAnswers(name, 1)
		w.waitPhase(name, meanwhile.PhaseTool)
		if h.has(cardOnScreen) {
			s.waitForCard()
		}
		w.meanwhile("ask", id)
		w.release("long")
		again.Open()
		s.waitFor(scripted.Result("main"))
		w.waitAnswers(name, 2)
		w.waitEqual("the session's state", func() any { return w.agent("main").State }, meanwhile.StateIdle)

		last := w.last(name)
		equal(t, "resumes, steers and reminders", []int{last.Count(checkin.ResumeText), last.Count(checkin.SteerPrefix + message), last.Reminders()}, []int{1, 1, 2})
		equal(t, "commands", w.commands(name), []string{"ask delivered", "steer delivered", "ask delivered"})
		equal(t, "agents", len(w.agents()), len(script))
		if name != "main" {
			w.wantRealResult("main", name)
			w.waitEqual("the child's state", func() any { return w.agent(name).State }, meanwhile.StateDone)
		}
		log, _ := os.ReadFile(w.daemon.Home.LogFile())
		equal(t, "the log", string(log), "")
	}
	forEachHarness(t, func(t *testing.T, h *harness) {
		t.Run("installed", func(t *testing.T) {
			scenario(t, h, func(w *world) *screen {
				w.meanwhile("install", h.name)
				return w.openCommand(h.name)
			})
		})
		if canRun(h) {
			t.Run("run", func(t *testing.T) { scenario(t, h, func(w *world) *screen { return w.open() }) })
		}
	})
}
