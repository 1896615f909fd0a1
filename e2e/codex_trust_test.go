//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func codexUsersHook(w *world, hook, file string) object {
	return object{hook: []object{{"hooks": []object{{"type": "command", "command": "touch " + filepath.Join(w.project, file)}}}}}
}

func (w *world) codexFile(name string) string {
	data, err := os.ReadFile(filepath.Join(w.home, ".codex", name))
	must(w.t, err)
	return string(data)
}

func (w *world) codexProblems() (codes []string) {
	for _, f := range w.doctor().Findings {
		if f.Severity == "problem" {
			codes = append(codes, f.Code)
		}
	}
	return codes
}

func TestCodexRunTrustsOnlyItsOwnHooks(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{codex.echo("one")}}})
	w.write(filepath.Join(w.home, ".codex", "hooks.json"), object{"hooks": codexUsersHook(w, "PreToolUse", "reviewed-ran")})
	codexReview(w)
	w.write(".codex/hooks.json", object{"hooks": codexUsersHook(w, "PreToolUse", "project-ran")})
	before := w.codexFile("config.toml")

	w.start("-c", `hooks.Stop=[{hooks=[{type="command",command="touch flag-ran"}]}]`).finish()
	equal(t, "which of the reviewed, the project's and the flag's ran", []bool{w.exists("reviewed-ran"), w.exists("project-ran"), w.exists("flag-ran")}, []bool{true, false, false})
	equal(t, "state", w.agent("main").State, meanwhile.StateDone)
	equal(t, "the user's settings", w.codexFile("config.toml"), before)
}

func TestCodexInstallAwaitsTheUsersReview(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{})
	w.write(filepath.Join(w.home, ".codex", "hooks.json"), object{"hooks": codexUsersHook(w, "Stop", "users-ran")})
	codexReview(w)
	config, hooks := w.codexFile("config.toml"), w.codexFile("hooks.json")

	said, err := w.command("meanwhile", "install", "codex").CombinedOutput()
	t.Log(string(said))
	if err != nil || !strings.Contains(string(said), "await your review") {
		t.Errorf("install does not tell of the review: %v", err)
	}
	equal(t, "the user's settings", w.codexFile("config.toml"), config)
	w.startPlain().finish()
	equal(t, "whether the user's hook still runs", w.exists("users-ran"), true)
	equal(t, "agents before the review", len(w.agents()), 0)
	equal(t, "problems before the review", w.codexProblems(), []string{"hooks-untrusted"})

	reviewing := *codex
	reviewing.ready = `Trust all`
	w.h = &reviewing
	s := w.openCommand("codex")
	t.Log(s.text())
	s.press("Down")
	s.waitFor(`› .*Trust all`)
	s.press("Enter")
	s.waitGone(`Trust all`)
	s.waitFor(codex.ready)
	s.prompt().waitFor(scripted.Result("main"))
	w.wait("the turn to end", func() bool { return w.agent("main").State == meanwhile.StateIdle })
	equal(t, "problems after the review", w.codexProblems(), []string(nil))

	w.meanwhile("uninstall", "codex")
	equal(t, "the user's hooks", w.codexFile("hooks.json"), hooks)
}
