//go:build e2e

package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// rowOf returns the pattern of a row on a line of its own, for the main agent
// or in a child's row.
func rowOf(agent, row string) string {
	if agent == "main" {
		return `(?m)^\s*` + row + ` · \d+s`
	}
	return `general-purpose +(?:[!◆?] )?` + label(agent) + ` · ` + row + ` · \d+s`
}

func TestClaudeRows(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"main", "kid"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			held, retried, recovered, summary := scripted.NewGate(), scripted.NewGate(), scripted.NewGate(), scripted.NewGate()
			script := scripted.Script{
				"main":           claude.parentOf(false, "kid"),
				scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
			}
			script[agent] = scripted.Part{Steps: []scripted.Step{
				claude.echo("one").After(held),
				{Status: 529}, claude.echo("two").After(retried),
				{}, scripted.Do(claude.shell("touch approved && sh wait.sh long")).After(recovered),
				{InputTokens: 990_000, Calls: claude.echo("three").Calls},
			}}
			w := newWorld(t, claude, script)
			w.env = append(w.env, "MEANWHILE_CHECKINS=off")
			s := w.open().prompt()
			expect := func(row string, phase meanwhile.Phase, inferred bool) {
				t.Helper()
				s.waitFor(rowOf(agent, row))
				w.waitEqual("phase and inferred", func() any {
					a := cmp.Or(w.agent(agent).Activity, &meanwhile.Activity{})
					return []any{a.Phase, a.Inferred}
				}, []any{phase, inferred})
			}

			expect(`Waiting for model`, meanwhile.PhaseWaitingModel, true)
			held.Open()
			expect(`Retrying · attempt 2`, meanwhile.PhaseRetrying, true)
			retried.Open()
			expect(`Recovering empty response`, meanwhile.PhaseRecovering, true)
			recovered.Open()

			// The harness hides the status line behind its dialog.
			s.waitFor(`Do you want to proceed`)
			w.wait("needs-input", func() bool { return w.agent(agent).State == meanwhile.StateNeedsInput })
			equal(t, "activity at a prompt", w.agent(agent).Activity, (*meanwhile.Activity)(nil))
			if line := w.meanwhile("line"); !strings.Contains(line, "eeds you") {
				t.Errorf("line = %q", line)
			}
			s.pressUntil("Enter", rowOf(agent, inShell))
			expect(inShell, meanwhile.PhaseTool, false)
			w.release("long")

			expect(`Compacting context \(auto\)`, meanwhile.PhaseCompacting, false)
			summary.Open()
			w.wait("the turn to end", func() bool { return w.agent("main").State == meanwhile.StateIdle })
			s.waitGone(` · \d+s( · .*)?\s*\n`)
		})
	}
}

func TestClaudePrintModeShowsTheCauseOfARetry(t *testing.T) {
	t.Parallel()
	retried := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{{Status: 529}, {Gate: retried, Text: scripted.Result("main")}}}})
	p := w.start()
	w.wait("the cause", func() bool { return strings.Contains(w.meanwhile("line"), "attempt 2 · overloaded (529) · ") })
	retried.Open()
	p.finish()
}

func TestClaudeParentOfBackgroundChildrenIsNeverIdle(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(claude.delegate("one", true), claude.delegate("two", true))}},
		"one":  {Steps: []scripted.Step{claude.blocked("one")}},
		"two":  {Steps: []scripted.Step{claude.blocked("two")}},
	})
	w.env = append(w.env, "MEANWHILE_CHECKINS=off")
	s := w.open().prompt()
	s.waitFor(rowOf("main", `Waiting for 2 subagents`))
	w.release("one")
	s.waitFor(rowOf("main", `Waiting for 1 subagent`))

	thread, err := w.daemon.Thread(t.Context(), w.agent("main").ID)
	must(t, err)
	launched := slices.IndexFunc(thread.History, func(e history.Entry) bool { return e.Tool == "Agent" })
	if slices.ContainsFunc(thread.History[launched:], func(e history.Entry) bool { return e.State == meanwhile.StateIdle }) {
		t.Errorf("the parent was idle while a child ran: %+v", thread.History)
	}
	w.release("two")
	w.wait("the parent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
}

func TestLongToolTellsBusyFromInactive(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		for name, c := range map[string]struct {
			script, fact string
			want         meanwhile.ProcessState
		}{
			"burning":  {`while [ -e tool.sh ]; do :; done`, `busy`, meanwhile.ProcessBusy},
			"sleeping": {`sleep 100`, `(no local CPU for \d+s|sleeping)`, meanwhile.ProcessInactive},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, h, scripted.Script{"main": h.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{scripted.Do(h.shell("sh tool.sh --token=hidden"))}}})
				w.write("tool.sh", c.script)
				w.env = append(w.env, "MEANWHILE_LONG_TOOL=2s")
				s := w.open().prompt()
				w.wait("the signal", func() bool { return len(w.agent("kid").Signals) > 0 })
				took := w.wait(string(c.want), func() bool {
					return slices.ContainsFunc(w.agent("kid").Signals, func(s meanwhile.Signal) bool { return s.Process == c.want })
				})
				t.Logf("the tool read %s %v after the signal", c.want, took)
				if h.has(rowOnScreen) {
					s.waitFor(inShell + ` · ` + c.fact + `.* · \d+s`)
				}
				if programs := w.agent("kid").Signals[0].Programs; !slices.Contains(programs, "sh") {
					t.Errorf("programs = %q", programs)
				}
				equal(t, "the parent's signals", w.agent("main").Signals, []meanwhile.Signal{})
			})
		}
	})
}
