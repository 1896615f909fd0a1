//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func (w *world) claude(args ...string) string {
	w.t.Helper()
	out, err := w.command("claude", args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("claude %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// backgroundWorld ends Claude Code's own daemon with the test.
func backgroundWorld(t *testing.T, script scripted.Script) *world {
	w := newWorld(t, claude, script)
	t.Cleanup(func() {
		for _, id := range w.backgroundSessions() {
			_ = w.command("claude", "stop", id).Run()
		}
		_ = w.command("claude", "daemon", "stop", "--any").Run()
	})
	return w
}

func (w *world) backgroundSessions() (ids []string) {
	states, _ := filepath.Glob(filepath.Join(w.home, ".claude", "jobs", "*", "state.json"))
	for _, state := range states {
		ids = append(ids, filepath.Base(filepath.Dir(state)))
	}
	return ids
}

func TestClaudeSettingsFileIsCopiedOnlyWhileItIsNeeded(t *testing.T) {
	t.Parallel()
	const key = "the-key-in-the-settings"
	start := func(t *testing.T) (w *world, s *screen, copies func() any) {
		t.Parallel()
		w = backgroundWorld(t, scripted.Script{"main": {}})
		w.write("mine.json", object{"env": object{"KEY": key}, "statusLine": object{"type": "command", "command": usersLine}})
		// The shell keeps the screen once the harness has gone.
		s = w.openCommand("sh", "-c", `meanwhile run claude --settings mine.json; echo EXITED; exec sh`).prompt()
		s.waitFor(scripted.Result("main") + `(?s).*` + usersOutput)
		return w, s, func() any {
			count := 0
			for _, content := range w.ourFiles() {
				count += strings.Count(content, key)
			}
			return count
		}
	}
	t.Run("exit", func(t *testing.T) {
		w, s, copies := start(t)
		equal(t, "copies", copies(), any(1))
		s.enter("/exit")
		w.waitEqual("copies", copies, 0)
	})
	t.Run("background", func(t *testing.T) {
		w, s, copies := start(t)
		s.enter("/bg")
		s.waitFor("EXITED")
		id := w.backgroundSessions()[0]
		// As the daemon does, for the process that has gone.
		must(t, os.RemoveAll(w.daemon.Home.Sessions()))
		w.claude("stop", id)
		w.claude("respawn", id)
		s.enter("clear; claude attach " + id)
		s.waitFor(usersOutput)
		equal(t, "copies", copies(), any(1))
		w.claude("rm", id)
		w.waitEqual("copies", copies, 0)
	})
}

// Claude Code starts every background session from one daemon, which has the
// environment of the first.
func TestClaudeBackgroundSessionsHaveTheirOwnSettings(t *testing.T) {
	t.Parallel()
	const show = `echo "checkins=$MEANWHILE_CHECKINS scope=$MEANWHILE_SCOPE."`
	runs := []struct{ part, command, want string }{
		{"first", "MEANWHILE_SCOPE=all meanwhile run --checkins on claude", "checkins=on scope=all."},
		{"second", "meanwhile run --checkins off claude", "checkins=off scope=."},
		{"plain", "claude", "checkins= scope="},
	}
	script := scripted.Script{}
	for _, r := range runs {
		script[r.part] = scripted.Part{Steps: []scripted.Step{scripted.Do(claude.shell("sh show.sh"))}}
	}
	w := backgroundWorld(t, script)
	w.write("show.sh", show)
	for _, r := range runs {
		command := append(strings.Fields(r.command), "--bg", scripted.Tag(r.part)+" go")
		out, err := w.command(command[0], command[1:]...).CombinedOutput()
		must(t, err)
		w.wait("the result of "+r.part, func() bool { return len(w.model.Requests(r.part)) > 1 })
		if w.last(r.part).Count(r.want) == 0 {
			t.Errorf("%s: want %q in %q", r.command, r.want, w.last(r.part).Texts[len(w.last(r.part).Texts)-1])
		}
		if r.part == "second" {
			id := regexp.MustCompile(`attach (\w+)`).FindStringSubmatch(string(out))[1]
			w.wait("its check-ins to be off", func() bool {
				return slices.ContainsFunc(w.agents(), func(a meanwhile.Agent) bool {
					return strings.Contains(a.ID, id) && a.Checkin.State == meanwhile.CheckinOff
				})
			})
		}
	}
}
