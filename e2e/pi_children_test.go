//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// TestPiChildOfEachKind takes every kind of child through a whole check-in.
func TestPiChildOfEachKind(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		h          *harness
		background bool
		children   []string
	}{
		"blocking":          {pi, false, []string{"kid"}},
		"background":        {pi, true, []string{"kid", "sibling"}},
		"gentle task":       {withGentle(pi), false, []string{"kid", "sibling"}},
		"gentle background": {withGentle(pi), true, []string{"kid"}},
		"oldest":            {piOldest, false, []string{"kid"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quiet, ends := scripted.NewGate(), scripted.NewGate()
			w := newWorld(t, c.h, scripted.Script{
				"main":    c.h.parentOf(c.background, c.children...),
				"kid":     {Steps: []scripted.Step{c.h.echo("one").After(quiet), scripted.TextOnly(scripted.Cue{}), {Gate: ends, Text: scripted.Result("kid")}}},
				"sibling": {Steps: []scripted.Step{{Gate: ends, Text: scripted.Result("sibling")}}},
			})
			w.runClock()
			s := w.open().prompt()
			w.openWhenDue("kid", quiet)
			s.waitForCard()
			s.waitFor(`Waiting for (kid|1 subagent|2 subagents) · `)
			w.wait("the last request", func() bool { return len(w.model.Requests("kid")) == 3 })
			for _, child := range c.children {
				w.waitCheckin(child, meanwhile.CheckinDue)
				equal(t, child+"'s parent", w.agent(child).Parent, w.agent("main").ID)
				equal(t, child+" is in the background", w.agent(child).Background, c.background)
			}
			if n := len(w.model.Requests("main")); !c.background && n != 1 {
				t.Errorf("the blocked parent has made %d requests", n)
			}
			ends.Open()
			for _, child := range c.children {
				w.wait("the result of "+child, func() bool { return w.last("main").Count(scripted.Result(child)) > 0 })
				w.wantRealResult("main", child)
				equal(t, child+"'s state", w.waitEnded(child), meanwhile.StateDone)
				equal(t, child+"'s last reminder", w.reasons(child, history.Dropped), []string{"done"})
			}
			s.waitGone(`Waiting for`)

			equal(t, "reminders", w.reminders("kid"), []int{0, 1, 1})
			equal(t, "resumes", w.last("kid").Count(checkin.ResumeText), 1)
			equal(t, "cards", strings.Count(s.capture("Progress ·"), "Progress ·"), 1)
			if len(c.children) > 1 {
				equal(t, "the sibling's reminders", w.reminders("sibling"), []int{0})
			}
			requests := w.model.Requests("kid")
			for i, r := range requests[1:] {
				if !r.Extends(requests[i]) {
					t.Errorf("request %d is not a prefix of the next", i)
				}
			}
		})
	}
}

// blockedWithPID is blocked, and notes the process of the agent that runs it.
func blockedWithPID(name string) scripted.Step {
	return scripted.Do(pi.shell("echo $PPID > " + name + ".pid; sh wait.sh " + name))
}

func (w *world) blockedPID(name string) int {
	w.t.Helper()
	w.waitBlocked(name)
	data, err := os.ReadFile(filepath.Join(w.project, name+".pid"))
	must(w.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
	must(w.t, err)
	return pid
}

func (w *world) waitEnded(name string) meanwhile.State {
	w.t.Helper()
	w.wait(name+" to end", func() bool { return w.agent(name).State.Ended() })
	return w.agent(name).State
}

func TestPiBackgroundChildLeavesNoGhost(t *testing.T) {
	t.Parallel()
	stop := func(s *screen, _ int) {
		run := regexp.MustCompile(`Async: kid \[(\S+)\]`).FindStringSubmatch(strings.Join(s.w.last("main").Texts, "\n"))
		s.enter("/subagents-stop " + run[1])
	}
	for name, c := range map[string]struct {
		end  func(s *screen, kid int)
		want meanwhile.State
	}{
		"stopped": {stop, meanwhile.StateCancelled},
		"killed":  {func(s *screen, kid int) { must(s.w.t, syscall.Kill(kid, syscall.SIGKILL)) }, meanwhile.StateLost},
		"outlives its parent": {func(s *screen, _ int) {
			s.press("C-d")
			s.w.waitEnded("main")
			equal(s.w.t, "state without a parent", s.w.agent("kid").State, meanwhile.StateRunning)
			s.w.release("long")
		}, meanwhile.StateDone},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, pi, scripted.Script{
				"main": pi.parentOf(true, "kid"),
				"kid":  {Steps: []scripted.Step{blockedWithPID("long")}},
			})
			s := w.open().prompt()
			kid := w.blockedPID("long")
			s.waitFor(`(?s)RESULT-OF-main.*Waiting for kid · Running`)
			c.end(s, kid)
			equal(t, "state", w.waitEnded("kid"), c.want)
			s.waitGone(`Waiting for kid`)
		})
	}
}

func TestPiBackgroundChildIsNotAskedWhenOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, pi, scripted.Script{
		"main": pi.parentOf(true, "kid"),
		"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{pi.blocked("long"), pi.echo("two")}},
	})
	w.runClock()
	w.env = append(w.env, "MEANWHILE_LONG_TOOL="+threshold)
	w.openCommand("meanwhile", "run", "--checkins", "off", "pi").prompt()
	w.wait("a long-tool signal", func() bool { return len(w.agent("kid").Signals) > 0 })
	w.release("long")
	w.wait("the result", func() bool { return w.last("main").Count(scripted.Result("kid")) > 0 })
	equal(t, "reminders", w.reminders("kid"), []int{0, 0, 0})
	equal(t, "the parent's reminders", w.reminders("main"), []int{0, 0, 0})
}

func TestPiHoldsTheReminderBackAtABoundaryThatCompacts(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	full := pi.echo("three").After(quiet)
	full.InputTokens = piWindow - 10_000
	w := newWorld(t, pi, scripted.Script{
		"main": pi.parentOf(false, "kid"),
		"kid":  {Persona: scripted.Prose, Steps: []scripted.Step{pi.echo("one"), pi.echo("two"), full, pi.echo("four"), pi.echo("five")}},
	})
	p := w.start()
	w.openWhenDue("kid", quiet)
	p.finish()

	equal(t, "withheld", w.reasons("kid", history.Withheld), []string{"compaction-near"})
	equal(t, "reminders in the request for a summary", w.last(scripted.Summary).Reminders(), 0)
	equal(t, "reminders", w.reminders("kid"), []int{0, 0, 0, 0, 1, 1})
	equal(t, "the last result before the compaction", w.model.Requests("kid")[3].Count("three"), 1)
	w.waitAnswers("kid", 1)
}

func TestPiChildKeepsAStatusFile(t *testing.T) {
	t.Parallel()
	say := func(text string, step scripted.Step) scripted.Step {
		step.Text = text
		return step
	}
	call := pi.delegate("kid", false)
	call.Input["task"] = piTask("kid") + " for .claude/specs/billing/"
	w := newWorld(t, pi, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(call)}},
		"kid":  {Steps: []scripted.Step{say("Step: read", pi.echo("one")), say("Step: write", pi.echo("two"))}},
	})
	definePiAgent(w, "kid", "Work.\n\n## Progress Steps\n\n| # | Step ID | Name |\n|---|---|---|\n| 1 | read | Read it |\n| 2 | write | Write it |\n")
	w.start().finish()

	equal(t, "notes in the first request", w.model.Requests("kid")[0].Count("Step: "), 1)
	w.wantRealResult("main", "kid")
	var file string
	w.wait("the file to be closed", func() bool {
		file = w.ourFiles()[filepath.Join(w.project, ".claude", "specs", "billing", "agent-status", "kid.md")]
		return strings.Contains(file, "DONE")
	})
	equal(t, "complete steps in\n"+file, strings.Count(file, "| COMPLETE |"), 2)
}
