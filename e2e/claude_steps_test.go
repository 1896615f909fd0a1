//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/steps/keeper"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
	"github.com/meanwhile/meanwhile/statusfile"
)

const stepTable = `You build things.

## Progress Steps

| # | Step ID | Name |
|---|---------|------|
| 1 | plan | Plan the change |
| 2 | build | Make it |
| 3 | check | Check it |
| 4 | ship | Ship it |
`

func stepCall(input object) scripted.Call {
	return scripted.Call{Name: "mcp__plugin_meanwhile_meanwhile__step", Input: input}
}

func beginStep(id string, beside scripted.Step) scripted.Step {
	return scripted.Do(stepCall(object{"verb": "begin", "step": id}), beside.Calls[0])
}

// dispatch starts a builder whose prompt names a feature.
func dispatch(agent, feature string) scripted.Call {
	call := claudeAgent(agent, "builder")
	call.Input["prompt"] = fmt.Sprintf("%s build what .claude/specs/%s/prd.md says", scripted.Tag(agent), feature)
	return call
}

func (w *world) statusPath(feature, file string) string {
	return filepath.Join(w.project, ".claude", "specs", feature, "agent-status", file+".md")
}

// statuses returns a file's status and then each step's.
func (w *world) statuses(feature, file string) string {
	f, err := statusfile.Read(w.statusPath(feature, file))
	if err != nil {
		return err.Error()
	}
	all := string(f.State().Status) + ":"
	for _, s := range f.State().Steps {
		all += " " + string(s.Status)
	}
	return all
}

func TestClaudeStepsRunToDoneThroughTheTool(t *testing.T) {
	t.Parallel()
	first := scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(dispatch("kid", "login"))}},
		"kid": {Steps: []scripted.Step{
			beginStep("plan", claude.echo("one")).After(first),
			scripted.Do(stepCall(object{"verb": "begin", "step": "build", "note": "Two call sites | one test"}), claude.blocked("long").Calls[0]),
			scripted.Do(stepCall(object{"verb": "skip", "step": "check", "reason": "Nothing to check"}), claude.shell("echo three")),
			beginStep("ship", claude.echo("four")),
		}},
	})
	defineAgent(w, "builder", "", stepTable)
	w.env = append(w.env, "MEANWHILE_CHECKINS=off")
	p := w.start()
	w.wait("the first request", first.Reached)
	equal(t, "at the start", w.statuses("login", "builder"), "IN_PROGRESS: PENDING PENDING PENDING PENDING")
	first.Open()
	w.waitBlocked("long")
	if status := w.meanwhile("status"); !strings.Contains(status, "step 2 of 4 · Make it") {
		t.Errorf("status lacks the step:\n%s", status)
	}
	w.release("long")
	p.finish()

	equal(t, "at the end", w.statuses("login", "builder"), "DONE: COMPLETE COMPLETE SKIPPED COMPLETE")
	equal(t, "notes to the child", w.last("kid").Count(keeper.NotePrefix), 1)
	equal(t, "notes to the parent", w.last("main").Count(keeper.NotePrefix), 0)
	w.wantRealResult("main", "kid")
	w.meanwhile("steps", "check")
	t.Log(w.ourFiles()[w.statusPath("login", "builder")])
}

func TestClaudeStepsAfterAKillSayWhereToResume(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{
		"main":  {Steps: []scripted.Step{scripted.Do(dispatch("kid", "login")), scripted.Do(dispatch("again", "login"))}},
		"kid":   {Steps: []scripted.Step{beginStep("plan", claude.echo("one")), beginStep("build", claude.echo("two")), beginStep("check", claude.blocked("long"))}},
		"again": {Steps: []scripted.Step{beginStep("check", claude.echo("three")), beginStep("ship", claude.echo("four"))}},
	})
	defineAgent(w, "builder", "", stepTable)
	p := w.start()
	w.waitBlocked("long")
	must(t, p.cmd.Process.Kill())
	took := w.wait("the file to be closed", func() bool { return w.statuses("login", "builder") == "FAILED: COMPLETE COMPLETE FAILED PENDING" })
	t.Logf("the file said FAILED %v after the kill", took)
	var resume struct{ Next string }
	must(t, json.Unmarshal([]byte(w.meanwhile("steps", "resume", "--json", "--feature", "login", "--agent", "builder")), &resume))
	equal(t, "next", resume.Next, "check")

	w.start().finish()
	equal(t, "notes on where to resume", w.model.Requests("again")[0].Count("stopped at step 3 (check)"), 1)
	equal(t, "at the end", w.statuses("login", "builder"), "DONE: COMPLETE COMPLETE COMPLETE COMPLETE")
}

func TestClaudeStepsOfParallelInstances(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		second string
		files  [2][2]string
	}{
		"one feature":  {"login", [2][2]string{{"login", "builder"}, {"login", "builder-2"}}},
		"two features": {"search", [2][2]string{{"login", "builder"}, {"search", "builder"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part := func(name string) scripted.Part {
				return scripted.Part{Steps: []scripted.Step{claude.echo("one"), beginStep("plan", claude.blocked(name))}}
			}
			w := newWorld(t, claude, scripted.Script{
				"main": {Steps: []scripted.Step{scripted.Do(dispatch("one", "login"), dispatch("two", c.second))}},
				"one":  part("one"), "two": part("two"),
			})
			defineAgent(w, "builder", "", stepTable)
			p := w.start()
			w.waitBlocked("one")
			w.waitBlocked("two")
			for _, file := range c.files {
				equal(t, "file", w.statuses(file[0], file[1]), "IN_PROGRESS: IN_PROGRESS PENDING PENDING PENDING")
			}
			w.wait("both labels", func() bool { return w.agent("one").ID != "" && w.agent("two").ID != "" })
			equal(t, "the second's feature", filepath.Dir(w.agent("two").StatusFile), filepath.Dir(w.statusPath(c.second, "builder")))
			w.release("one")
			w.release("two")
			p.finish()
			equal(t, "notes", []int{w.last("one").Count(keeper.NotePrefix), w.last("two").Count(keeper.NotePrefix)}, []int{1, 1})
		})
	}
}

func TestClaudeStepsByTextForAnAgentWithoutTheTool(t *testing.T) {
	t.Parallel()
	say := func(text string) scripted.Step { return scripted.Step{Text: text, Calls: readFile("wait.sh").Calls} }
	// A line reaches the transcript about 100 ms late, and unlike a real model ours would be done by then.
	plan, check, ship := scripted.NewGate(), scripted.NewGate(), scripted.NewGate()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(dispatch("kid", "login"))}},
		"kid": {Steps: []scripted.Step{
			say("Step: plan"), {Text: "Step: build", Gate: plan},
			say("Step: check"), say("Step: ship - all green").After(check), {Text: scripted.Result("kid"), Gate: ship},
		}},
	})
	defineAgent(w, "builder", "tools:\n  - Read", stepTable)
	p := w.start()
	openAt := func(gate *scripted.Gate, steps string) {
		w.wait(steps, func() bool { return w.statuses("login", "builder") == "IN_PROGRESS: "+steps })
		gate.Open()
	}
	openAt(plan, "IN_PROGRESS PENDING PENDING PENDING")
	openAt(check, "COMPLETE COMPLETE IN_PROGRESS PENDING")
	openAt(ship, "COMPLETE COMPLETE COMPLETE IN_PROGRESS")
	p.finish()
	equal(t, "notes that ask for a line", w.last("kid").Count("`Step: ID`"), 1)
	equal(t, "at the end", w.statuses("login", "builder"), "DONE: COMPLETE COMPLETE COMPLETE COMPLETE")
	w.wantRealResult("main", "kid")
}

func TestClaudeStepsFromTodoTools(t *testing.T) {
	t.Parallel()
	call := func(name string, input object) scripted.Step {
		return scripted.Do(scripted.Call{Name: name, Input: input})
	}
	todo := func(content, status string) object {
		return object{"content": content, "status": status, "activeForm": content}
	}
	for tasks, steps := range map[string][]scripted.Step{
		"0": {call("TodoWrite", object{"todos": []object{todo("Read it", "completed"), todo("Fix it", "pending")}})},
		"1": {
			call("TaskCreate", object{"subject": "Read it", "description": "d"}), call("TaskCreate", object{"subject": "Fix it", "description": "d"}),
			call("TaskUpdate", object{"taskId": "1", "status": "completed"}),
		},
	} {
		t.Run("tasks="+tasks, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, scripted.Script{"main": claude.parentOf(false, "kid"), "kid": {Steps: steps}})
			w.env = append(w.env, "MEANWHILE_FEATURE=login", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_ENABLE_TASKS="+tasks)
			w.start().finish()
			equal(t, "at the end", w.statuses("login", "general-purpose"), "DONE: COMPLETE PENDING")
		})
	}
}

func TestClaudeStepsKeptByHandAreClosedAndNothingElseIsWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(dispatch("kid", "login"), claude.delegate("plain", false))}},
		"kid":  {Steps: []scripted.Step{scripted.Do(claude.shell("sh by-hand.sh"))}},
	})
	defineAgent(w, "builder", "", stepTable+"\nKeep agent-status/builder.md up to date.")
	w.write("by-hand.sh", `export MEANWHILE_FEATURE=login
meanwhile steps start --agent builder --from .claude/agents/builder.md
meanwhile steps begin plan --agent builder
meanwhile steps begin build --agent builder`)
	w.start().finish()

	equal(t, "at the end", w.statuses("login", "builder"), "DONE: COMPLETE PENDING PENDING PENDING")
	equal(t, "notes", w.last("kid").Count(keeper.NotePrefix)+w.last("plain").Count(keeper.NotePrefix), 0)
	equal(t, "step tools", strings.Count(w.last("kid").ToolsJSON, "meanwhile__step"), 0)
	features, err := os.ReadDir(filepath.Join(w.project, ".claude", "specs"))
	must(t, err)
	files, err := os.ReadDir(filepath.Dir(w.statusPath("login", "builder")))
	must(t, err)
	equal(t, "features and files", []int{len(features), len(files)}, []int{1, 1})
}
