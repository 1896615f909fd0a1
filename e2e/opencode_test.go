//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/steps/keeper"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// OpenCode takes seconds of CPU to start, so each scenario here shows several things.

func TestOpenCodeResumedChildKeepsItsAgentAndModel(t *testing.T) {
	t.Parallel()
	h, quiet := opencode, scripted.NewGate()
	w := newWorld(t, h, scripted.Script{
		"main":  {Steps: []scripted.Step{scripted.Do(opencodeTask("kid", "reader"), opencodeTask("prose", "streamer"))}},
		"kid":   {Persona: scripted.TextOnly, Steps: []scripted.Step{h.echo("one").After(quiet), h.echo("two"), {Text: scripted.Result("kid")}}},
		"prose": {Persona: scripted.Prose, Steps: []scripted.Step{h.echo("one").After(quiet), h.echo("two"), {Text: scripted.Result("prose")}}},
	})
	opencodeConfig(w, object{"agent": object{
		"reader":   object{"mode": "subagent", "model": "scripted/m2", "prompt": "You only read.", "permission": object{"*": "deny", "bash": "allow"}},
		"streamer": object{"mode": "subagent", "model": "blocks/m1"},
	}})
	p := w.start()
	w.ask("kid")
	w.ask("prose")
	quiet.Open()
	p.finish()

	first, last := w.model.Requests("kid")[0], w.last("kid")
	equal(t, "resumes", last.Count(checkin.ResumeText), 1)
	equal(t, "model", last.Model, "m2")
	equal(t, "tools", last.Tools, []string{"bash", "meanwhile_report"})
	if !strings.HasPrefix(last.System, "You only read.") || !last.Extends(first) {
		t.Errorf("the child changed its agent: %.80q", last.System)
	}
	w.wantRealResult("main", "kid")

	// Its check-in ended before its tool call began, and so looked like an ending.
	equal(t, "needless resumes", w.last("prose").Count(checkin.ResumeText)+len(w.reasons("prose", history.Resume)), 0)
	equal(t, "requests", len(w.model.Requests("prose")), 3)
	w.waitAnswers("prose", 1)
}

func TestOpenCodeRowNamesEveryPhase(t *testing.T) {
	t.Parallel()
	h := opencode
	gate := map[string]*scripted.Gate{}
	for _, name := range []string{"model", "thinking", "writing", "recovering", "summary", "last"} {
		gate[name] = scripted.NewGate()
	}
	w := newWorld(t, h, scripted.Script{
		"main": {Steps: []scripted.Step{
			{Gate: gate["model"], Thinking: scripted.Reasoning, Pause: gate["thinking"], Calls: h.blocked("long").Calls},
			{Text: "Writing it down.", Pause: gate["writing"], Calls: h.echo("guarded").Calls},
			{},
			// A call that fails fires no hook at its end.
			{Gate: gate["recovering"], Calls: []scripted.Call{{Name: "read", Input: object{"filePath": "missing.txt"}}}, InputTokens: opencodeWindow},
			{Gate: gate["last"], Text: scripted.Result("main")},
			{Status: 529, Error: "Overloaded"},
		}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: gate["summary"]}}},
	})
	opencodeConfig(w, object{"permission": object{"bash": object{"echo guarded": "ask"}}})
	// The user's own plugins, in both of the variables that `run` needs.
	w.write("theirs.js", `export default async () => ({ "experimental.chat.system.transform": async (_, o) => { o.system.push("THEIR-PLUGIN") } })`)
	w.write("ui/theirs.js", `import fs from "node:fs"; export default { id: "theirs", tui: async () => fs.writeFileSync("their-tui.loaded", "") }`)
	w.write("ui/tui.json", `{"plugin": ["./theirs.js"], /* mine */ }`)
	w.env = append(w.env, `OPENCODE_CONFIG_CONTENT={"plugin":["file://`+filepath.Join(w.project, "theirs.js")+`"]}`, "OPENCODE_TUI_CONFIG=ui/tui.json")

	s := w.open().prompt()
	pass := func(row, name string) {
		t.Helper()
		w.wait("the request "+name, gate[name].Reached)
		s.waitFor(row + ` · \d+s`)
		gate[name].Open()
	}
	pass("Waiting for model", "model")
	pass("Thinking", "thinking")
	s.waitFor(inShell + ` · \d+s`)
	w.release("long")
	pass("Working…", "writing")
	w.wait("the permission prompt", func() bool { return w.agent("main").State == meanwhile.StateNeedsInput })
	s.waitFor("Allow once")
	s.press("Enter")
	pass("Recovering empty response", "recovering")
	pass(`Compacting context \(threshold\)`, "summary")
	pass("Waiting for model", "last")
	w.wait("the turn to end", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	s.waitGone("Waiting for model")
	s.enter("once more")
	s.waitFor(`Retrying in .* · attempt 2 · Provider is overloaded`)

	thread, err := w.daemon.Thread(t.Context(), w.agent("main").ID)
	must(t, err)
	seen := map[meanwhile.Phase]bool{}
	for _, e := range thread.History {
		seen[e.Phase] = true
	}
	equal(t, "the brief phases", []bool{seen[meanwhile.PhaseStarting], seen[meanwhile.PhasePreparing]}, []bool{true, true})
	equal(t, "the user's plugins", []bool{strings.Contains(w.last("main").System, "THEIR-PLUGIN"), w.exists("their-tui.loaded")}, []bool{true, true})
}

func TestOpenCodeKeepsStatusFiles(t *testing.T) {
	t.Parallel()
	h := opencode
	task := func(agent, agentType string) scripted.Call {
		call := opencodeTask(agent, agentType)
		call.Input["prompt"] = scripted.Tag(agent) + " build what .claude/specs/login/prd.md says"
		return call
	}
	begin := func(step string) scripted.Step {
		return scripted.Do(scripted.Call{Name: "meanwhile_step", Input: object{"verb": "begin", "step": step}}, h.shell("echo "+step))
	}
	w := newWorld(t, h, scripted.Script{
		"main": {Steps: []scripted.Step{scripted.Do(task("kid", "builder"))}},
		"kid":  {Steps: []scripted.Step{begin("plan"), {Text: "Step: build"}, begin("check"), begin("ship")}},
	})
	w.write(".opencode/agents/builder.md", "---\ndescription: For tests\nmode: subagent\n---\n"+stepTable)
	w.start().finish()
	equal(t, "at the end", w.statuses("login", "builder"), "DONE: COMPLETE COMPLETE COMPLETE COMPLETE")
	equal(t, "notes", []int{w.model.Requests("kid")[0].Count(keeper.NotePrefix), w.last("kid").Count(keeper.NotePrefix), w.last("main").Count(keeper.NotePrefix)}, []int{1, 1, 0})
	w.wantRealResult("main", "kid")
}

func TestOpenCodeMainAgentChecksInAndHasStepsFromItsTodos(t *testing.T) {
	t.Parallel()
	quiet := scripted.NewGate()
	todo := func(content, status string) object {
		return object{"content": content, "status": status, "priority": "high"}
	}
	write := scripted.Call{Name: "todowrite", Input: object{"todos": []object{todo("Read it", "completed"), todo("Fix it", "pending")}}}
	w := newWorld(t, opencode, scripted.Script{
		"main": {Persona: scripted.ByTool, Steps: []scripted.Step{opencode.echo("one").After(quiet), scripted.Do(write)}},
	})
	w.env = append(w.env, "MEANWHILE_SCOPE=all", "MEANWHILE_STEPS=on", "MEANWHILE_FEATURE=login")
	p := w.start()
	w.openWhenDue("main", quiet)
	p.finish()
	w.waitAllEnded()
	equal(t, "reminders", w.reminders("main"), []int{0, 1, 1})
	w.waitAnswers("main", 1)
	equal(t, "at the end", w.statuses("login", "main"), "DONE: COMPLETE PENDING")
}
