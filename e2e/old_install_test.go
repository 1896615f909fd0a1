//go:build e2e

package e2e

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/setup/doctor"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// homeMark stands for the world's home in a recorded install.
const homeMark = "@HOME@"

// installed is a harness's settings on either side of an install.
type installed struct{ Before, After map[string]string }

// recordedInstall is of release 0.1.0. `make e2e-upgrade` holds it to that program.
func recordedInstall(h *harness) string {
	return filepath.Join("testdata", "installs", "0.1.0", h.name+".json")
}

// settings returns the files among which an install goes, by their paths from the home.
func (w *world) settings() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{".claude/settings.json", ".claude/skills", ".codex/hooks.json", ".codex/meanwhile", ".pi/agent/extensions", ".config/opencode", ".gemini/extensions"} {
		_ = fs.WalkDir(os.DirFS(w.home), dir, func(path string, d fs.DirEntry, err error) error {
			// OpenCode writes these two itself.
			if err == nil && d.Type().IsRegular() && !slices.Contains([]string{".gitignore", "opencode.json"}, d.Name()) {
				files[path] = strings.ReplaceAll(w.read(filepath.Join(w.home, path)), w.home, homeMark)
			}
			return nil
		})
	}
	return files
}

func (w *world) writeSettings(files map[string]string) {
	for path, content := range files {
		w.write(filepath.Join(w.home, path), strings.ReplaceAll(content, homeMark, w.home))
	}
}

// installFindings returns the codes of doctor's problems and of what it says of the install.
// The harness is off its PATH, since most take seconds to say their version.
func (w *world) installFindings() (codes []string) {
	out, _ := w.command("PATH="+filepath.Join(w.home, "bin"), "meanwhile", "doctor", "--json").Output()
	var report doctor.Report
	must(w.t, json.Unmarshal(out, &report))
	for _, f := range report.Findings {
		if f.Severity == adapter.Problem || strings.HasPrefix(f.Code, "install-") {
			codes = append(codes, f.Code)
		}
	}
	return slices.Compact(codes)
}

// reminded returns a script in which one agent answers a reminder with text
// alone, and its name. It is a child, on a harness that can remind one.
func reminded(h *harness, steps ...scripted.Step) (scripted.Script, string) {
	part := scripted.Part{Persona: scripted.TextOnly, Steps: steps}
	if !h.has(childCheckins) {
		return scripted.Script{"main": part}, "main"
	}
	return scripted.Script{"main": h.parentOf(false, "kid"), "kid": part}, "kid"
}

// installAsRecorded returns the files as they were before.
func (w *world) installAsRecorded() (before map[string]string) {
	var recorded installed
	must(w.t, json.Unmarshal([]byte(w.read(recordedInstall(w.h))), &recorded))
	w.writeSettings(recorded.Before)
	before = w.settings()
	w.writeSettings(recorded.After)
	if w.h.review != nil {
		w.h.review(w)
	}
	w.packaged("new")
	return before
}

func TestAnOldInstallWorksAsBefore(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		quiet := scripted.NewGate()
		script, name := reminded(h, h.echo("one").After(quiet), h.blocked("long"))
		w := newWorld(t, h, script)
		w.env = append(w.env, "MEANWHILE_SCOPE=all")
		before := w.installAsRecorded()

		s := w.openCommand(h.name).prompt()
		w.openWhenDue(name, quiet)
		w.waitBlocked("long")
		w.waitAnswers(name, 1)
		w.waitPhase(name, meanwhile.PhaseTool)
		if h.has(cardOnScreen) {
			s.waitForCard()
		}
		equal(t, "whether it takes asides", w.agent(name).Asides, false)
		w.release("long")
		s.waitFor(scripted.Result("main"))
		equal(t, "resumes", w.last(name).Count(checkin.ResumeText), 1)

		want := []string{"install-outdated"}
		if h == codex {
			want = nil
		}
		equal(t, "doctor's findings", w.installFindings(), want)
		w.meanwhile("uninstall", h.name)
		equal(t, "the files after uninstall", w.settings(), before)
	})
}

func TestInstallingOverAnOldInstallIsAsGoodAsANewOne(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{h.echo("one"), h.blocked("long")}}})
		before := w.installAsRecorded()
		// Not w.meanwhile, which would give the consent that must not be needed again.
		install := func() map[string]string {
			must(t, w.command("meanwhile", "install", h.name).Run())
			files := w.settings()
			maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasSuffix(path, "install.json") })
			return files
		}
		over := install()
		equal(t, "doctor's findings", w.installFindings(), []string(nil))
		// Only here does the harness load a part that the old install lacked.
		if h == claude {
			p := w.startPlain()
			w.meanwhile("ask", w.waitInCall("main", "long"))
			w.waitAnswers("main", 1)
			equal(t, "asides", len(w.asides("main")), 1)
			w.release("long")
			p.finish()
		}
		w.meanwhile("uninstall", h.name)
		equal(t, "the files after uninstall", w.settings(), before)
		equal(t, "the files, but for the receipt", over, install())
	})
}
