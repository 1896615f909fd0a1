//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func jsonTitle(title string) string { return fmt.Sprintf(`{"title":%q}`, title) }

func (w *world) session(title string) meanwhile.Agent {
	agents := w.agents()
	if i := slices.IndexFunc(agents, func(a meanwhile.Agent) bool { return a.Parent == "" && a.Label == title }); i >= 0 {
		return agents[i]
	}
	return meanwhile.Agent{}
}

// fiveSessions opens them in windows 1 to 5 of one tmux server, in three worktrees.
func fiveSessions(t *testing.T) (*world, *screen) {
	reset := claude.shell("git reset --hard")
	reset.Input["description"] = "Discard local changes"
	suite := inBackground("suite")
	suite.Input["description"] = "Run the suite"
	question := scripted.Call{Name: "AskUserQuestion", Input: object{"questions": []object{{
		"question": "Round half up?", "header": "Rounding", "multiSelect": false,
		"options": []object{{"label": "Up", "description": "As the law says"}, {"label": "Even", "description": "As banks do"}},
	}}}}
	w := newWorld(t, claude, scripted.Script{
		"clean":   {Title: jsonTitle("Clean the build"), Steps: []scripted.Step{scripted.Do(reset)}},
		"tax":     {Title: jsonTitle("Tax rounding"), Steps: []scripted.Step{scripted.Do(question)}},
		"logging": {Title: jsonTitle("Upgrade logging"), Steps: append([]scripted.Step{claude.blocked("titled")}, slices.Repeat([]scripted.Step{{Status: 400}}, 9)...)},
		"facets":  {Steps: []scripted.Step{scripted.Do(pi.shell("sleep 1")), {Text: "The facets work.\n\nTwo tests still fail. Should I drop them?"}}},
		"suite":   {Title: jsonTitle("Full suite"), Steps: []scripted.Step{scripted.Do(suite), {Text: "The suite is running."}}},
	})
	w.h = pi
	pi.setUp(w)
	w.h = claude
	w.env = append(w.env, "PATH="+strings.Join([]string{binDir, claude.dir, pi.dir, "/usr/bin:/bin"}, ":"))
	must(t, w.command("sh", "-ec", `git init -qb main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm first
git worktree add -qb fix/tax ../tax; git worktree add -qb feat/facets ../facets`).Run())
	return w, w.openCommand("sh", "-c", "echo ❯; exec sh")
}

func (s *screen) startSession(h *harness, worktree, part string, args ...string) {
	s.w.t.Helper()
	s.tmux(slices.Concat([]string{"new-window", "-c", filepath.Join(filepath.Dir(s.w.project), worktree), "env", "meanwhile", "run", h.name}, args)...)
	s.waitFor(h.ready)
	s.enter(scripted.Tag(part) + " go")
	s.w.wait("the request of "+part, func() bool { return len(s.w.model.Requests(part)) > 0 })
}

func (s *screen) startFive() {
	s.startSession(claude, "project", "clean")
	s.startSession(claude, "tax", "tax")
	s.startSession(claude, "project", "logging")
	s.w.wait("its title", func() bool { return s.w.session("Upgrade logging").ID != "" })
	s.w.release("titled")
	s.startSession(pi, "facets", "facets")
	s.waitFor("Should I drop them")
	s.enter("/name Search facets")
	s.startSession(claude, "tax", "suite")
	s.waitFor("The suite is running")
	s.w.waitEqual("the sessions", func() any {
		var got []string
		for _, title := range []string{"Clean the build", "Tax rounding", "Upgrade logging", "Search facets", "Full suite"} {
			if a := s.w.session(title); a.Terminal != nil && a.Repository == s.w.project {
				got = append(got, fmt.Sprint(a.Branch, " ", a.Terminal.Place, " ", a.State, " ", !a.YourTurnSince.IsZero()))
			}
		}
		return got
	}, []string{"main 0:1.0 needs-input false", "fix/tax 0:2.0 needs-input false", "main 0:3.0 failed true", "feat/facets 0:4.0 idle true", "fix/tax 0:5.0 idle false"})
}

func TestFiveSessionsAreNamedAndEachIsReached(t *testing.T) {
	t.Parallel()
	w, s := fiveSessions(t)
	notified := w.webhook()
	s.startFive()
	equal(t, "what the prompt is about", w.session("Clean the build").Input.About, "Discard local changes (git reset)")
	equal(t, "the failure", w.session("Upgrade logging").Error.ProviderStatus, 400)
	equal(t, "last words", w.session("Search facets").Said.Text, "Two tests still fail. Should I drop them?")

	s.tmux("new-window", "-t", "9", "env", "meanwhile", "watch")
	for _, width := range []string{"160", "80"} {
		s.tmux("resize-window", "-x", width, "-y", "24")
		s.waitFor(`(?s)2 need you.*2 your turn · 1 working.*Clean the build.*Discard.*Tax rounding.*Upgrade logging.*400.*Search facets.*Should I drop.*Full suite.*Run the suite`)
	}
	for _, view := range []string{"status", "line", "recap"} {
		if out := w.meanwhile(view); !strings.Contains(out, "Upgrade logging") || !strings.Contains(out, "Search facets") {
			t.Errorf("%s leaves out a session that waits:\n%s", view, out)
		}
	}

	incidents := func() any {
		got := map[string][]string{}
		gjson.ForEachLine(notified(), func(n gjson.Result) bool {
			got[n.Get("agent").Str] = append(got[n.Get("agent").Str], n.Get("incident").Str)
			return true
		})
		return got
	}
	once := map[string][]string{
		w.session("Clean the build").ID: {"needs-you"}, w.session("Tax rounding").ID: {"needs-you"},
		w.session("Upgrade logging").ID: {"failed"}, w.session("Search facets").ID: {"finished"},
	}
	w.waitEqual("notifications", incidents, once)

	jump := func(args ...string) string {
		w.meanwhile(append([]string{"jump"}, args...)...)
		return strings.TrimSpace(s.tmux("display-message", "-p", "#{window_index}"))
	}
	equal(t, "the window that most needs the user", jump(), "1")
	equal(t, "windows", []string{jump("FACETS"), jump("rounding"), jump("logging"), jump("suite"), jump("clean")}, []string{"4", "2", "3", "5", "1"})
	for _, title := range []string{"Upgrade logging", "Search facets"} {
		equal(t, title+" waits after a jump", w.session(title).YourTurnSince.IsZero(), true)
	}
	equal(t, "notifications in the end", incidents(), once)
}

func TestASessionGoesByItsHarnesssTitle(t *testing.T) {
	titles := map[*harness]string{claude: jsonTitle("Tax rounding"), opencode: "Tax rounding"}
	forEachHarnessWhere(t, func(h *harness) bool { return titles[h] != "" }, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Title: titles[h], Steps: []scripted.Step{h.blocked("long")}}})
		w.open().prompt()
		w.waitEqual("label", func() any { return w.agent("main").Label }, "Tax rounding")
		equal(t, "place", w.agent("main").Terminal.Place, "0:0.0")
		w.release("long")
		w.wait("the user's turn", func() bool { return !w.agent("main").YourTurnSince.IsZero() })
	})
}

func TestAFailedTurnWaitsUntilItsHarnessExits(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: slices.Repeat([]scripted.Step{{Status: 400}}, 20)}})
		s := w.open().prompt()
		w.wait("the user's turn", func() bool { return !w.agent("main").YourTurnSince.IsZero() })
		equal(t, "state", w.agent("main").State, meanwhile.StateFailed)
		if h != gemini && h != codex {
			equal(t, "status", w.agent("main").Error.ProviderStatus, 400)
		}
		s.tmux("kill-server")
		w.wait("it to wait no more", func() bool { return w.agent("main").YourTurnSince.IsZero() })
	})
}

// Codex names a session by its first prompt, which is never kept.
func TestACodexSessionHasATitleOnceItIsRenamed(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{"main": {Steps: []scripted.Step{codex.blocked("long")}}})
	s := w.open().prompt()
	w.wait("the prompt as its name", func() bool {
		index, _ := os.ReadFile(filepath.Join(w.home, ".codex", "session_index.jsonl"))
		return strings.Contains(string(index), scripted.Tag("main"))
	})
	w.release("long")
	w.wait("the user's turn", func() bool { return !w.agent("main").YourTurnSince.IsZero() })
	equal(t, "label", w.agent("main").Label, "")
	s.enter("/rename Tax rounding")
	w.waitEqual("label", func() any { return w.agent("main").Label }, "Tax rounding")
}

// Under its shared server, Codex's hooks have the variables of whichever pane started that.
func TestCodexUnderItsSharedServerIsInNoPane(t *testing.T) {
	w := newCodexWorld(t, scripted.Script{"main": {}})
	w.meanwhile("install", "codex")
	server := w.command("TMUX="+filepath.Join(w.home, "tmux.sock")+",1,0", "TMUX_PANE=%0", "codex", "app-server", "--listen", "unix://")
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(t, server.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
	})
	w.wait("the server", func() bool {
		_, err := os.Stat(filepath.Join(w.home, ".codex", "app-server-control", "app-server-control.sock"))
		return err == nil
	})
	w.openCommand("codex", "--remote", "unix://").prompt().waitFor(scripted.Result("main"))
	w.wait("the user's turn", func() bool { return !w.agent("main").YourTurnSince.IsZero() })
	if out, err := w.command("meanwhile", "jump").CombinedOutput(); err == nil || !strings.Contains(string(out), w.project) {
		t.Errorf("got %v and %q, want a refusal that says where the session is", err, out)
	}
}
