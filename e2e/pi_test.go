//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	adapter "github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestPiRows(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]*harness{"current": pi, "oldest": piOldest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			held, summary := scripted.NewGate(), scripted.NewGate()
			w := newWorld(t, h, scripted.Script{
				"main":           {Steps: []scripted.Step{h.blocked("long").After(held), {Text: "First."}, {Status: 529}}},
				scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
			})
			setUpPi(w, object{"retry": object{"baseDelayMs": 50_000}})
			s := w.open().prompt()
			s.waitFor(`Waiting for model · \d+s`)
			held.Open()
			s.waitFor(inShell + ` · [1-9]\d?s`)
			w.release("long")
			s.waitFor(`First\.`)
			s.waitGone(` · \d+s`)

			s.enter("again")
			s.waitFor(`Retrying in \d+s · attempt 2 · overloaded.* \(529\)`)
			s.press("Escape")
			w.waitEnded("main")
			s.waitGone(`attempt 2`)

			s.enter("/compact")
			s.waitFor(`Compacting context \(manual\) · \d+s`)
			summary.Open()
			w.wait("the agent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
		})
	}
}

func TestPiCompactsAfterAnOverflow(t *testing.T) {
	t.Parallel()
	summary := scripted.NewGate()
	w := newWorld(t, pi, scripted.Script{
		"main":           {Steps: []scripted.Step{pi.echo("one"), pi.echo("two"), {Status: 400, Error: "prompt is too long: 200000 tokens > 100000 maximum"}}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
	})
	setUpPi(w, nil)
	p := w.start()
	w.wait("a compaction for an overflow", func() bool {
		a := w.agent("main").Activity
		return a != nil && a.Phase == meanwhile.PhaseCompacting && a.Reason == "overflow"
	})
	summary.Open()
	p.finish()
	equal(t, "state", w.waitEnded("main"), meanwhile.StateDone)
}

func TestPiMainAgentIsAskedUnderScopeAllAndWaitsAtADialog(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, pi, scripted.Script{
		"main": {Persona: scripted.TextOnly, Steps: []scripted.Step{pi.echo("one").After(quiet), pi.echo("risky")}},
	})
	setUpPi(w, nil)
	w.write(piFile(w, "extensions", "gate.js"), `export default (pi) => pi.on("tool_call", async (call, ctx) => {
		if (call.input.command.includes("risky")) await ctx.ui.confirm("Allow it?", "");
	});`)
	w.env = append(w.env, "MEANWHILE_SCOPE=all")
	s := w.open().prompt()
	w.openWhenDue("main", quiet)
	w.wait("the agent to need the user", func() bool { return w.agent("main").State == meanwhile.StateNeedsInput })
	s.waitFor("Allow it")
	s.press("Enter")
	w.wait("the agent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	equal(t, "reminders", w.reminders("main"), []int{0, 1, 1, 1})
	w.waitAnswers("main", 1)
}

// bridgesOf returns the meanwhile processes that a Pi process has started.
func bridgesOf(pid int) (pids []int) {
	for _, p := range proc.Descendants(pid) {
		if slices.Contains(proc.Arguments(p.PID), "bridge") {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

func TestPiRunOnAnInstalledCopyDoublesNothingAcrossAReload(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, pi, scripted.Script{
		"main": pi.parentOf(false, "kid"),
		"kid":  {Persona: scripted.Prose, Steps: []scripted.Step{pi.echo("one").After(quiet), blockedWithPID("long")}},
	})
	w.write(piFile(w, "extensions", "meanwhile.ts"), string(adapter.Extension(filepath.Join(binDir, "meanwhile"))))
	s := w.open()
	s.enter("/reload")
	s.waitFor("Reloaded")
	s.prompt()
	w.openWhenDue("kid", quiet)
	s.waitForCard()
	equal(t, "bridges, for the parent and the child", len(bridgesOf(w.blockedPID("long"))), 2)
	equal(t, "reminders", w.reminders("kid"), []int{0, 1})
	equal(t, "agents", len(w.agents()), 2)
	equal(t, "cards", strings.Count(s.capture("Progress ·"), "Progress ·"), 1)
	w.waitEqual("tokens", func() any { return w.agent("kid").OutputTokens }, int64(40))

	s.enter("/meanwhile")
	s.waitFor(`• .*\n\s+Waiting for kid.*\n(?s:.*)• .*kid · `)
	equal(t, "the parent's requests", len(w.model.Requests("main")), 1)

	// Pi exits on a line that is wider than its screen.
	s.tmux("resize-window", "-x", "30", "-y", "80")
	w.release("long")
	w.wait("the parent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	s.waitFor(scripted.Result("main"))
}

func TestPiGuardHoldsWithoutTheBridge(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "hung": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answer := scripted.NewGate()
			w := newWorld(t, pi, scripted.Script{
				"main": pi.parentOf(false, "kid"),
				"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{blockedWithPID("long"), pi.echo("two").After(answer)}},
			})
			w.env = append(w.env, onlyReminders)
			p := w.start()
			bridges := bridgesOf(w.blockedPID("long"))
			equal(t, "bridges", len(bridges), 2)
			w.ask("kid")
			w.release("long")
			w.wait("the second request", answer.Reached)
			for _, pid := range bridges {
				must(t, syscall.Kill(pid, signal))
				t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
			}
			answer.Open()
			p.finish()
			w.wantRealResult("main", "kid")
			equal(t, "resumes", w.last("kid").Count(checkin.ResumeText), 1)
			equal(t, "states", []meanwhile.State{w.waitEnded("main"), w.waitEnded("kid")}, []meanwhile.State{meanwhile.StateDone, meanwhile.StateDone})
			equal(t, "stderr", p.stderr.String(), "")
		})
	}
}

func TestPiExtensionWhoseProgramHasGone(t *testing.T) {
	t.Parallel()
	for name, onPath := range map[string]bool{"finds one on PATH": true, "is silent": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, pi, scripted.Script{"main": {Steps: []scripted.Step{pi.echo("one")}}})
			setUpPi(w, nil)
			w.write(piFile(w, "extensions", "meanwhile.ts"), string(adapter.Extension(filepath.Join(w.home, "gone"))))
			command := []string{"pi", "-p", scripted.Tag("main") + " go"}
			if !onPath {
				command = append([]string{"PATH=" + pi.dir + ":/usr/bin:/bin"}, command...)
			}
			p := w.startCommand("env", command...)
			p.finish()
			equal(t, "stderr", p.stderr.String(), "")
			if onPath {
				equal(t, "state", w.waitEnded("main"), meanwhile.StateDone)
			} else {
				equal(t, "files", len(w.ourFiles()), 0)
			}
		})
	}
}
