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
	"strings"
	"sync"
	"syscall"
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

// replies passes the events through emit.
func (w *world) replies(events ...string) string {
	w.t.Helper()
	cmd := w.command("meanwhile", "emit")
	cmd.Stdin = strings.NewReader(strings.Join(events, "\n"))
	out, err := cmd.Output()
	must(w.t, err)
	return string(out)
}

// kept returns what release 0.1.0 knew of each agent, less what moves with the clock.
func (w *world) kept(ids ...string) (facts []any) {
	for _, id := range ids {
		thread, err := w.daemon.Thread(w.t.Context(), id)
		must(w.t, err)
		a := thread.Agent
		facts = append(facts, a.Parent, a.Label, a.State, a.Checkin.AnsweredCount, a.Checkin.Report, a.Commands, a.InputTokens, a.StatusFile, a.Step, thread.History)
	}
	return facts
}

func TestOldProgramsDaemonHandsOverAllThatItHas(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"running": syscall.SIGCONT, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const usage = `{"agent":"live","kind":"usage","eventId":"1","inputTokens":1200}`
			w := newOldWorld(t, pi, scripted.Script{})
			w.write(filepath.Join(w.home, ".config", "meanwhile", "config.toml"), "[steps]\nenabled = \"on\"\nfeature = \"billing\"\n")
			w.replies(`{"agent":"main","kind":"start"}`, `{"agent":"ended","kind":"start","parent":"main","label":"Größe"}`,
				`{"agent":"live","kind":"start","name":"builder","parent":"main","steps":[{"id":"read","name":"Read"},{"id":"build","name":"Build"}]}`,
				`{"agent":"live","kind":"step","action":{"verb":"begin","step":"read"}}`)
			w.meanwhile("ask", "ended")
			w.meanwhile("steer", "live", "Leave the generated files alone.")
			w.replies(`{"agent":"ended","kind":"boundary"}`, `{"agent":"ended","kind":"report","current":"Tracing the loader","next":"Read its tests"}`, `{"agent":"ended","kind":"end"}`)
			statusFile := w.agent("builder").StatusFile
			w.wait("the status file", func() bool { return statusFile != "" && w.ourFiles()[statusFile] != "" })
			w.replies(usage)
			before := w.kept("main", "ended", "live")

			// Reading folds the backlog, so this is what stays in it.
			w.replies(`{"agent":"backlogged","kind":"start"}`)
			pid := w.signalDaemon(syscall.SIGSTOP)
			wantAll(t, "emit", w.replies(`{"agent":"spooled","kind":"start"}`), "spooled")
			w.place(filepath.Join(binDir, "meanwhile"))
			must(t, syscall.Kill(pid, signal))
			w.wait("a daemon to answer", func() bool { return w.command("meanwhile", "status").Run() == nil })
			w.waitEqual("the daemon", func() any { return w.daemonRelease() }, buildinfo.Release)

			w.replies(usage)
			w.waitEqual("agents", func() any { return len(w.agents()) }, 5)
			equal(t, "what was known", w.kept("main", "ended", "live"), before)
			wantAll(t, "the reply at a boundary", w.replies(`{"agent":"live","kind":"boundary"}`), "Leave the generated files alone.")
			w.replies(`{"agent":"live","kind":"step","action":{"verb":"begin","step":"build","note":"Read across the upgrade"}}`)
			w.wait("the status file to go on", func() bool { return strings.Contains(w.read(statusFile), "Read across the upgrade") })
		})
	}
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
				return scripted.Step{Text: "Current: Reading the parser of dates.\nWhy: It drops the zone.\nFound: Two layouts overlap.\nNext: Add a case for Lisbon."}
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
			s.waitFor(`Current  Reading the parser of dates`)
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
			// An old follower and a new one may both have read each line.
			w.waitEqual("the child's input tokens", func() any { return w.agent(name).InputTokens }, int64(100*len(w.model.Requests(name))))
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
