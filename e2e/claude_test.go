//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

type object = map[string]any

func defineAgent(w *world, name, frontMatter, body string) {
	w.write(".claude/agents/"+name+".md", fmt.Sprintf("---\nname: %s\ndescription: Use when: testing\n%s\n---\n%s\n", name, frontMatter, body))
}

func readFile(path string) scripted.Step {
	return scripted.Do(scripted.Call{Name: "Read", Input: object{"file_path": path}})
}

func handBack(result string) scripted.Step {
	return scripted.Do(scripted.Call{Name: "SubagentHandback", Input: object{"message": result}})
}

func parentOfType(agentType string) scripted.Part {
	return scripted.Part{Steps: []scripted.Step{scripted.Do(claudeAgent("kid", agentType))}}
}

func TestClaudeChildWithOnlyReadChecksInByText(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": parentOfType("reader"),
		"kid":  {Persona: scripted.ByTool, Steps: []scripted.Step{readFile("wait.sh").After(quiet), readFile("wait.sh")}},
	})
	defineAgent(w, "reader", "tools: Read", "You read files.")
	p := w.start()
	w.openWhenDue("kid", quiet)
	p.finish()

	equal(t, "tools", w.last("kid").Tools, []string{"Read"})
	equal(t, "reminders that ask for text", w.last("kid").Count(checkin.Reminder(meanwhile.ChannelText)), 1)
	want := scripted.Checkin()
	w.wait("the report", func() bool { return w.agent("kid").Checkin.Report != nil })
	equal(t, "report", w.agent("kid").Checkin.Report, &want)
	equal(t, "name", w.agent("kid").Name, "reader")
	w.wantRealResult("main", "kid")
}

func TestClaudeChildNearItsTurnLimitIsNotAsked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		agentType string
		define    func(*world) []string
		withheld  []string
	}{
		"file": {"short", func(w *world) []string {
			defineAgent(w, "short", "maxTurns: 3", "Be quick.")
			return nil
		}, []string{"turn-limit"}},
		"flag": {"short", func(*world) []string {
			return []string{"--agents", `{"short":{"description":"d","prompt":"Be quick.","maxTurns":3}}`}
		}, []string{"turn-limit"}},
		"plugin": {"kit:short", func(w *world) []string {
			w.write("kit/.claude-plugin/plugin.json", object{"name": "kit"})
			w.write("kit/agents/other-name.md", "---\nname: short\ndescription: d\nmaxTurns: 3\n---\nBe quick.\n")
			return []string{"--plugin-dir", "kit"}
		}, []string{"turn-limit"}},
		"far from it": {"short", func(w *world) []string {
			defineAgent(w, "short", "maxTurns: 30", "Take your time.")
			return nil
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quiet := scripted.NewGate()
			w := newWorld(t, claude, scripted.Script{
				"main": parentOfType(c.agentType),
				"kid":  {Persona: scripted.TextOnly, Steps: []scripted.Step{claude.echo("one").After(quiet), claude.echo("two")}},
			})
			if c.withheld != nil {
				w.runClock() // an ask would be refused
			}
			p := w.start(c.define(w)...)
			w.openWhenDue("kid", quiet)
			p.finish()
			equal(t, "withheld", w.reasons("kid", history.Withheld), c.withheld)
			equal(t, "reminders", w.last("kid").Reminders(), 1-len(c.withheld))
			w.wantRealResult("main", "kid")
		})
	}
}

func TestClaudeNestedChildIsAskedAndItsWaitingParentIsNot(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main":  claude.parentOf(false, "kid"),
		"kid":   claude.parentOf(false, "grand"),
		"grand": {Persona: scripted.ByTool, Steps: []scripted.Step{claude.echo("one").After(quiet), claude.echo("two")}},
	})
	// The child's clock also runs for the moments before and after it waits.
	w.env = append(w.env, "MEANWHILE_CHECKIN_AFTER=15s")
	p := w.start()
	w.waitCheckin("grand", meanwhile.CheckinDue)
	kid := w.agent("kid")
	equal(t, "the grandchild's parent", w.agent("grand").Parent, kid.ID)
	equal(t, "the child's phase", kid.Activity.Phase, meanwhile.PhaseWaitingSubagents)
	equal(t, "the main agent's children", w.agent("main").Activity.SubagentCount, 1)
	quiet.Open()
	p.finish()
	equal(t, "the grandchild's reminders", w.reminders("grand"), []int{0, 1, 1})
	equal(t, "the child's reminders", w.reminders("kid"), []int{0, 0})
	w.wantRealResult("kid", "grand")
}

func TestClaudeReminderSurvivesCompaction(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": claude.parentOf(false, "kid"),
		"kid": {Persona: scripted.ByTool, Steps: []scripted.Step{
			claude.echo("one"), claude.echo("two"), {Gate: quiet, InputTokens: 990_000, Calls: claude.echo("three").Calls}, claude.echo("four"),
		}},
	})
	p := w.start()
	w.openWhenDue("kid", quiet)
	p.finish()
	equal(t, "reminders in the request for a summary", w.last(scripted.Summary).Reminders(), 0)
	equal(t, "reminders", w.reminders("kid"), []int{0, 0, 0, 1, 1})
	w.waitAnswers("kid", 1)
}

func TestClaudeMainAgentIsAskedUnderScopeAll(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": {Persona: scripted.TextOnly, Steps: []scripted.Step{claude.echo("one").After(quiet), claude.echo("two")}},
	})
	w.write(".meanwhile.toml", "[checkins]\nscope = \"all\"\n")
	p := w.start()
	w.openWhenDue("main", quiet)
	p.finish()
	equal(t, "reminders", w.reminders("main"), []int{0, 1, 1, 1})
	w.waitAnswers("main", 1)
}

func TestClaudeRunKeepsTheUsersOwnSetUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{readFile("team/private/notes.txt"), claude.blocked("long")}}})
	hook := func(file string) object {
		return object{"PreToolUse": usersHook("touch " + file)}
	}
	userFile := claudeSettings(w, object{
		"hooks": hook("user-hook-ran"),
		// Slower than meanwhile's refresh.
		"statusLine": object{"type": "command", "command": `sleep 1.5; echo run >> status-runs; grep -o '"display_name":"[^"]*"' | sed 's/^/MINE /'`},
	})
	w.write("team/private/notes.txt", "for nobody's eyes")
	w.write("team/settings.json", object{"hooks": hook("flag-hook-ran"), "permissions": object{"deny": []string{"Read(/private/**)"}}})
	before, err := os.ReadFile(userFile)
	must(t, err)

	s := w.open("--settings", "team/settings.json").prompt()
	s.waitFor(`MINE "display_name":"\w.*\n\s*` + inShell + ` · ([7-9]|\d\d)s`)
	if !w.exists("user-hook-ran") || !w.exists("flag-hook-ran") {
		t.Error("a hook of the user's did not run")
	}
	equal(t, "reads of the denied file", w.last("main").Count("for nobody's eyes"), 0)
	if runs, _ := os.ReadFile(filepath.Join(w.project, "status-runs")); strings.Count(string(runs), "run") > 3 {
		t.Errorf("the user's status line ran although the session had not changed:\n%s", runs)
	}
	after, err := os.ReadFile(userFile)
	must(t, err)
	equal(t, "the user's settings", string(after), string(before))
}

func TestClaudeKilledBackgroundChildIsCancelled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(true, "kid"), "kid": {Steps: []scripted.Step{claude.blocked("long")}}})
	s := w.open().prompt()
	w.waitBlocked("long")
	s.waitFor(scripted.Result("main"))
	w.wait("the child to be killed", func() bool {
		s.press("C-x", "C-k")
		return w.agent("kid").State.Ended()
	})
	equal(t, "state", w.agent("kid").State, meanwhile.StateCancelled)
	w.wait("the parent to be idle", func() bool { return w.agent("main").State == meanwhile.StateIdle })
}

// startTwoInAutoMode approves each child, since the scripted server lacks auto mode's safety check.
func (w *world) startTwoInAutoMode() *screen {
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "CLAUDE_CODE_FORK_SUBAGENT=") })
	s := w.open("--permission-mode", "auto").prompt()
	s.waitFor("enter to stay in auto mode")
	s.pressUntil("Enter", `Do you want to proceed`)
	s.approveUntil("agents launched")
	return s
}

// approveUntil says yes to auto mode's dialogs. One that takes Enter too soon goes back to No.
func (s *screen) approveUntil(text string) {
	s.w.t.Helper()
	pressed := time.Now()
	s.w.wait(text, func() bool {
		screen := s.text()
		for choice, key := range map[string]string{"❯ No": "Down", "❯ Yes": "Enter"} {
			if strings.Contains(screen, choice) && time.Since(pressed) > 1500*time.Millisecond {
				s.press(key)
				pressed = time.Now()
			}
		}
		return strings.Contains(screen, text)
	})
}

func TestClaudeAutoModeWithRemindersOnly(t *testing.T) {
	t.Parallel()
	quiet, readerQuiet := scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main":   {Steps: []scripted.Step{scripted.Do(claudeAgent("kid", "general-purpose"), claudeAgent("reader", "reader"))}},
		"kid":    {Persona: scripted.ByTool, Steps: []scripted.Step{readFile("wait.sh").After(quiet), readFile("wait.sh"), handBack(scripted.Result("kid"))}},
		"reader": {Persona: scripted.TextOnly, Steps: []scripted.Step{readFile("wait.sh").After(readerQuiet), handBack(scripted.Result("reader"))}},
	})
	defineAgent(w, "reader", "tools: Read", "You read files.")
	w.runClock()
	s := w.startTwoInAutoMode()
	w.openWhenDue("kid", quiet)
	w.openWhenDue("reader", readerQuiet)
	w.wait("both results", func() bool {
		r := w.last("main")
		return r.Count(scripted.Result("kid")) > 0 && r.Count(scripted.Result("reader")) > 0
	})
	s.waitGone(label("kid") + ` · `)

	equal(t, "reminders that ask by tool only", w.last("kid").Count(checkin.Reminder(meanwhile.ChannelTool)), 1)
	w.waitAnswers("kid", 1)
	equal(t, "withheld from the child without the tool", w.reasons("reader", history.Withheld), []string{"no-resume"})
	equal(t, "states", []meanwhile.State{w.waitEnded("kid"), w.waitEnded("reader")}, []meanwhile.State{meanwhile.StateDone, meanwhile.StateDone})
}
