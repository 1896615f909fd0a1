//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/setup/doctor"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func (w *world) startPlain() *process {
	return w.startCommand(w.h.name, w.h.print(scripted.Tag("main")+" go")...)
}

// packaged puts a copy of meanwhile behind a link, as a package manager does,
// and removes the copy that the link led to before.
func (w *world) packaged(version string) (link string) {
	link, copied := filepath.Join(w.home, "bin", "meanwhile"), filepath.Join(w.home, "meanwhile-"+version, "meanwhile")
	w.unpackage()
	must(w.t, os.MkdirAll(filepath.Dir(link), 0o700))
	must(w.t, os.MkdirAll(filepath.Dir(copied), 0o700))
	must(w.t, exec.Command("cp", filepath.Join(binDir, "meanwhile"), copied).Run())
	must(w.t, os.Symlink(copied, link))
	return link
}

// unpackage also takes the program under test off PATH.
func (w *world) unpackage() {
	link := filepath.Join(w.home, "bin", "meanwhile")
	if old, err := os.Readlink(link); err == nil {
		must(w.t, os.RemoveAll(filepath.Dir(old)))
		must(w.t, os.Remove(link))
		return
	}
	for i, v := range w.env {
		if strings.HasPrefix(v, "PATH=") {
			w.env[i] = strings.Replace(v, binDir, filepath.Dir(link), 1)
		}
	}
}

func (w *world) doctor() (report doctor.Report) {
	w.t.Helper()
	out, _ := w.command("meanwhile", "doctor", w.h.name, "--json").Output()
	must(w.t, json.Unmarshal(out, &report))
	return report
}

func TestInstalledHarnessIsSupervisedOnce(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		for name, start := range map[string]func(*world) *process{
			"after an upgrade": func(w *world) *process {
				w.packaged("1")
				w.meanwhile("install", h.name)
				w.packaged("2")
				return w.startPlain()
			},
			"with a project install and run on top": func(w *world) *process {
				w.meanwhile("install", h.name)
				w.meanwhile("install", "--project", h.name)
				return w.start()
			},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				quiet := scripted.NewGate()
				w := newWorld(t, h, scripted.Script{
					"main": h.parentOf(false, "kid"),
					"kid":  {Persona: scripted.ByTool, Steps: []scripted.Step{h.echo("one").After(quiet), h.echo("two")}},
				})
				p := start(w)
				w.openWhenDue("kid", quiet)
				p.finish()
				equal(t, "reminders", w.reminders("kid"), []int{0, 1, 1})
				w.waitAnswers("kid", 1)
				equal(t, "agents", len(w.agents()), 2)
				w.wantRealResult("main", "kid")
				// On a busy machine a harness may take longer to say its version than the doctor waits.
				var r doctor.Report
				w.wait("the doctor to learn the version", func() bool {
					r = w.doctor()
					return r.Harnesses[0].Version != ""
				})
				if !r.OK || !r.Harnesses[0].Attached || r.Harnesses[0].LastEvent.IsZero() {
					t.Errorf("doctor says %+v", r)
				}
			})
		}
	})
}

func TestUninstalledHarnessIsLeftAlone(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.echo("one")}}})
		w.meanwhile("install", h.name)
		must(t, os.RemoveAll(w.daemon.Home.State))
		w.meanwhile("uninstall", h.name)
		w.startPlain().finish()
		equal(t, "meanwhile's files", w.ourFiles(), map[string]string{})
	})
}

func TestInstallIsSilentOnceTheProgramIsGone(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.echo("one")}}})
		if h == claude {
			claudeSettings(w, object{"statusLine": object{"type": "command", "command": usersLine}})
		}
		w.packaged("1")
		w.meanwhile("install", h.name)
		w.unpackage()
		s := w.openCommand(h.name).prompt()
		s.waitFor(scripted.Result("main"))
		if h == claude {
			s.waitFor(usersOutput)
			out, err := w.command("claude", "mcp", "list").CombinedOutput()
			if err != nil || !strings.Contains(string(out), "Connected") {
				t.Errorf("claude mcp list: %v\n%s", err, out)
			}
		}
		// The same capture is judged, since another hook may be listed a moment later.
		var text string
		w.wait("the hooks to end", func() bool {
			text = s.text()
			return !h.listsHooks || !strings.Contains(text, "meanwhile") && !strings.Contains(text, "esc to cancel")
		})
		for _, word := range []string{"error", "fail", "meanwhile", "enoent", "mcp"} {
			if strings.Contains(strings.ToLower(text), word) {
				t.Errorf("the screen says %q", word)
			}
		}
		equal(t, "meanwhile's files", w.ourFiles(), map[string]string{})
	})
}

// usersLine proves that it is given the harness's payload.
const (
	usersLine   = `grep -o '"display_name":"[^"]*"' | sed 's/^/MINE /'`
	usersOutput = `MINE "display_name":"\w`
)

func TestClaudeInstalledStatusLineShowsEachLineOnce(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*world) *screen{
		"user": func(w *world) *screen {
			w.meanwhile("install", "claude")
			return w.openCommand("claude")
		},
		"project": func(w *world) *screen {
			w.meanwhile("install", "--project", "claude")
			return w.openCommand("claude")
		},
		"both, and run": func(w *world) *screen {
			w.meanwhile("install", "claude")
			w.meanwhile("install", "--project", "claude")
			return w.open()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{claude.blocked("long")}}})
			// The second is the user's consent to a project's MCP server.
			claudeSettings(w, object{"statusLine": object{"type": "command", "command": usersLine}, "enableAllProjectMcpServers": true})
			s := open(w)
			// A prompt that comes before the server has connected is sent without its tools.
			s.enter("/mcp")
			s.waitFor(`meanwhile.*(connected|\d tools?)`)
			s.pressUntil("Escape", `manual mode on`)
			s.prompt()
			text := s.capture(usersOutput + `.*\n\s*` + inShell + ` · ([2-9]|\d\d)s`)
			equal(t, "the user's lines and meanwhile's", []int{strings.Count(text, "MINE"), strings.Count(text, "Run a command (sh)")}, []int{1, 1})
			equal(t, "phase", w.agent("main").Activity.Phase, meanwhile.PhaseTool)
			equal(t, "meanwhile's tools", strings.Count(strings.Join(w.last("main").Tools, " "), "meanwhile__report"), 1)
		})
	}
}
