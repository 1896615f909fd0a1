//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestClaudeAutoModeChildrenCheckInOnTheSide(t *testing.T) {
	t.Parallel()
	type gates struct{ quiet, last *scripted.Gate }
	held, script := map[string]gates{}, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(claudeAgent("reader", "reader"), claudeAgent("short", "short"))}},
	}
	for _, name := range []string{"reader", "short"} {
		g := gates{scripted.NewGate(), scripted.NewGate()}
		held[name] = g
		script[name] = scripted.Part{Steps: []scripted.Step{readFile("wait.sh").After(g.quiet), handBack(scripted.Result(name)).After(g.last)}}
	}
	w := newWorld(t, claude, script)
	defineAgent(w, "reader", "tools: Read, Grep", "You read files.")
	defineAgent(w, "short", "maxTurns: 2", "Be quick.")
	w.env = append(w.env, "MEANWHILE_CHECKIN_AFTER="+threshold)
	s := w.startTwoInAutoMode()
	for name, g := range held {
		w.waitCheckin(name, meanwhile.CheckinDue)
		g.quiet.Open()
		w.waitAnswers(name, 1)
		s.waitFor(`Progress · ` + label(name))
	}
	s.waitForCard()
	for name, reason := range map[string]string{"reader": "no-resume", "short": "turn-limit"} {
		held[name].last.Open()
		w.wait("the result of "+name, func() bool { return w.last("main").Count(scripted.Result(name)) > 0 })
		w.wantDoneOnce(name)
		equal(t, "reasons", w.reasons(name, history.Aside), []string{reason})
		equal(t, "requests", len(w.model.Requests(name)), 2)
	}
	w.wantUntouched("main", "reader", "short")
}

func TestClaudeModDrawsEachThingOnceAndTakesCommands(t *testing.T) {
	t.Parallel()
	w := twoChildren(t, claude, false)
	claudeSettings(w, object{"statusLine": object{"type": "command", "command": usersLine}})
	s := w.open().prompt()
	kid := w.waitBothBlocked()
	w.waitInCall("kid", "kid")
	for _, name := range []string{"kid", "sibling"} {
		s.enter("/meanwhile ask " + w.agent(name).ID[:6])
		s.waitFor(`Progress · ` + label(name))
	}
	s.waitForCard()
	screen := s.capture(`(?s)` + usersOutput + `.*Waiting for 2 subagents.*general-purpose +Task of kid · ` + inShell + ` · \d+s · .*Tracing`)
	for text, want := range map[string]int{"Run a command (sh)": 2, "Tracing how": 2, scripted.Checkin().Why: 1, "Waiting for 2 subagents": 1, "MINE": 1} {
		equal(t, "times on screen: "+text, strings.Count(screen, text), want)
	}

	s.enter("/meanwhile ask " + kid[:6] + " Why so slow?")
	s.waitFor(`Why so slow\?”: ` + scripted.Result(scripted.AsideOf("kid")))
	s.enter("/meanwhile steer " + w.agent("sibling").ID[:6] + " Mind the cache.")
	s.waitFor("steer requested")
	s.enter("/meanwhile stop " + kid[:6])
	equal(t, "the state of the child in a hung call", w.waitEnded("kid"), meanwhile.StateCancelled)
	w.release("sibling")
	s.waitFor(scripted.Result("main"))
	s.waitGone(`Progress · `)
	equal(t, "steers", w.last("sibling").Count("Mind the cache."), 1)
	equal(t, "notes to the parent", w.last("main").Count("The user has stopped your subagent"), 1)
	equal(t, "commands that the parent's model read", w.last("main").Count("/meanwhile"), 0)
	w.wantUntouched("main", "kid", "sibling")
}

func TestClaudeModDrawsTheRowOnceBesideAnyStatusLine(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, order string }{
		"a slow one":           {"sleep 2; echo MINE", `(?s)❯.*MINE\s+` + inShell},
		"one that has no room": {"echo MINE; seq 5", `(?s)` + inShell + `.*❯.*MINE\s+1\s+2\s+3\s+4\s+5`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{claude.blocked("long")}}})
			claudeSettings(w, object{"statusLine": object{"type": "command", "command": c.command}})
			// With a prompt among its arguments, the turn begins before the mod does.
			s := w.open(scripted.Tag("main") + " go")
			s.waitFor(c.order)
			w.waitEqual("rows", func() any { return len(regexp.MustCompile(inShell).FindAllString(s.text(), -1)) }, 1)
			w.release("long")
			s.waitGone(inShell)
		})
	}
}

func TestClaudeModSeesThinkingAndAFailedAttempt(t *testing.T) {
	t.Parallel()
	thinking, retried := scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(false, "kid"), "kid": {Steps: []scripted.Step{
		{Thinking: scripted.Reasoning, Pause: thinking, Calls: claude.echo("one").Calls},
		{Status: 529, RetryAfter: 5}, {Gate: retried, Text: scripted.Result("kid")},
	}}})
	s := w.open().prompt()
	s.waitFor(`Task of kid · Thinking`)
	thinking.Open()
	w.waitPhase("kid", meanwhile.PhaseRetrying)
	activity := w.agent("kid").Activity
	equal(t, "attempt, inferred, and made already", []any{activity.Attempt, activity.Inferred, retried.Reached()}, []any{2, false, false})
	retried.Open()
	w.wantDoneOnce("kid")
}

func TestClaudeModServesTheSessionAfterClear(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(true, "kid"), "kid": {Steps: []scripted.Step{claude.blocked("first"), claude.blocked("long")}}})
	s := w.open().prompt()
	w.waitBlocked("first")
	s.waitFor(scripted.Result("main"))
	before := w.agent("kid").Parent
	s.enter("/clear")
	w.wait("the child to have its new parent", func() bool { return w.agent("kid").Parent != before })
	// The harness forgets each agent's last request at /clear.
	w.release("first")
	equal(t, "the answer", w.meanwhile("ask", w.waitInCall("kid", "long"), "Still there?"), scripted.Result(scripted.AsideOf("kid"))+"\n")
	s.waitFor(`Task of kid · ` + inShell)
}

// wantSupervisedWithoutMod runs a child that answers a reminder with text alone.
func wantSupervisedWithoutMod(t *testing.T, foreseen bool, open func(w *world) *screen) *world {
	w := newWorld(t, claude, scripted.Script{
		"main": claude.parentOf(false, "kid"),
		"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{claude.blocked("long"), claude.blocked("last")}},
	})
	s := open(w).prompt()
	w.waitBlocked("long")
	rows := s.capture(`(?m)^\s*Task of kid · ` + inShell)
	equal(t, "the rows say that they lag", strings.Contains(rows, "lag by up to 20s"), !foreseen)
	if out, err := w.command("meanwhile", "ask", w.agent("kid").ID, "Why?").CombinedOutput(); err == nil || !strings.Contains(string(out), "doctor") {
		t.Errorf("a question got %v and %q", err, out)
	}
	w.ask("kid")
	w.release("long")
	s.waitForCard()
	equal(t, "cards", strings.Count(s.capture(scripted.Checkin().Why), scripted.Checkin().Why), 1)
	w.release("last")
	s.waitFor(scripted.Result("main"))
	w.wantDoneOnce("kid")
	equal(t, "reminders", w.reminders("kid"), []int{0, 1, 1, 1})
	equal(t, "calls", len(w.reasons("kid", history.Tool)), 2)
	w.wantRealResult("main", "kid")
	w.wait("the status line to tell the cost", func() bool { return w.agent("main").Session.CostUSD > 0 })
	return w
}

func TestClaudeIsSupervisedWhenItsModFails(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]*strings.Replacer{
		"it does not load": strings.NewReplacer(`"turn.complete"`, `"no.such.event"`),
		"it throws":        strings.NewReplacer("\tconst checking = ", "\tthrow new Error();\n\tconst checking = ", "\t\tcalls.set(", "\t\tthrow new Error();\n//"),
		"it has no bridge": strings.NewReplacer(`"bridge"`, `"version"`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := wantSupervisedWithoutMod(t, false, func(w *world) *screen {
				w.meanwhile("install", "claude")
				path := filepath.Join(w.home, ".claude", "skills", "meanwhile", "hooks", "mod.ts")
				w.write(path, edit.Replace(w.read(path)))
				return w.openCommand("claude")
			})
			if report, _ := w.command("meanwhile", "doctor").CombinedOutput(); !strings.Contains(string(report), "mod was not running") {
				t.Errorf("doctor says:\n%s", report)
			}
			w.meanwhile("install", "claude")
			equal(t, "seconds between the status line's calls after another install",
				gjson.Get(w.read(filepath.Join(w.home, ".claude", "settings.json")), "statusLine.refreshInterval").Num, 1.0)
		})
	}
}

func TestClaudeSpendIsRaisedFromItsOwnFigure(t *testing.T) {
	t.Parallel()
	dear := claude.blocked("long")
	dear.InputTokens = 500_000
	w := newWorld(t, claude, scripted.Script{
		"main":    claude.parentOf(false, "kid", "sibling"),
		"kid":     {Persona: scripted.ByTool, Steps: []scripted.Step{dear, claude.blocked("last")}},
		"sibling": {Steps: []scripted.Step{claude.blocked("last")}},
	})
	w.env = append(w.env, "MEANWHILE_SPEND=1", onlyReminders)
	w.start()
	w.wait("the signal", func() bool { return len(w.agent("kid").Signals) > 0 })
	w.wait("the sibling's cost", func() bool { return w.agent("sibling").CostUSD > 0 })
	kid, sibling := w.agent("kid"), w.agent("sibling")
	equal(t, "signals", []any{kid.Signals[0].Code, kid.Signals[0].CostUSD > 1, len(sibling.Signals)}, []any{meanwhile.SignalSpend, true, 0})
	w.wait("the session's cost to cover its own requests too", func() bool { return w.agent("main").Session.CostUSD > kid.CostUSD+sibling.CostUSD })
	w.release("long")
	w.waitAnswers("kid", 1)
	equal(t, "reasons", w.reasons("kid", history.Remind), []string{"spend"})
}
