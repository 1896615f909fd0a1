//go:build unix

package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
)

const (
	tui     = "home/.config/opencode/tui.json"
	plugins = "{\n  \"plugin\": [\n    \"a&b\", // first\n    [\"c\", { \"x\": 1.0 }] /* second */\n  ]\n}\n"
	hooks   = "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t// mine\n\t\t\t{ \"hooks\": [{ \"command\": \"say done\" }] },\n\t\t],\n" +
		"\t\t\"PreToolUse\": [ /* none yet */ ]\n\t}\n}\n"
)

func setups() []harness.Setup {
	return []harness.Setup{claude.Setup(), codex.Setup(), gemini.Setup(), opencode.Setup(), pi.Setup()}
}

// onlyAdds reports whether after is before with text put in.
func onlyAdds(before, after string) bool {
	for i := range len(after) {
		before = strings.TrimPrefix(before, after[i:i+1])
	}
	return before == ""
}

func TestListsKeepTheirLayoutAndLaterEdits(t *testing.T) {
	for name, c := range map[string]struct {
		setup                    harness.Setup
		path, original, old, new string
	}{
		"a plugin renamed":  {opencode.Setup(), tui, plugins, `"c"`, `"d"`},
		"a plugin added":    {opencode.Setup(), tui, plugins, "// first", "// first\n    \"new\","},
		"a comment changed": {opencode.Setup(), tui, plugins, "second", "2nd"},
		"the last removed":  {opencode.Setup(), tui, `{"plugin": [ "a", /* c */ ]}`, `"a", `, ""},
		"Latin-1":           {opencode.Setup(), tui, strings.NewReplacer("first", "f\xfcr", "a&b", "\xe4").Replace(plugins), "second", "2nd"},
		"a hook changed":    {codex.Setup(), "home/.codex/hooks.json", hooks, "say done", "beep"},
		"an event added":    {codex.Setup(), "home/.codex/hooks.json", hooks, "\t\t\"Stop\"", "\t\t\"Future\": [ 1 ], // new\n\t\t\"Stop\""},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.setup)
			m.write(c.path, c.original)
			m.roundTrip(func() {
				if got := m.read(c.path); got == c.original || !onlyAdds(c.original, got) {
					t.Errorf("installed: %s", got)
				}
			})
			m.install()
			m.write(c.path, strings.Replace(m.read(c.path), c.old, c.new, 1))
			edited := m.read(c.path)
			m.install()
			if got := m.read(c.path); got != edited {
				t.Errorf("another install made %s of %s", got, edited)
			}
			m.uninstall()
			if got, want := m.read(c.path), strings.Replace(c.original, c.old, c.new, 1); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAListThatTheFirstReleaseFlattenedComesBack(t *testing.T) {
	m := newMachine(t, opencode.Setup())
	original := plugins[strings.Index(plugins, "[") : strings.LastIndex(plugins, "]")+1]
	receipt, err := json.Marshal(map[string]any{"executable": program, "originals": map[string]string{"tui.json#plugin": original}})
	m.must(err)
	m.write("home/.config/opencode/meanwhile/.install.json", string(receipt))
	m.write(tui, strings.Replace(plugins, original, `["a\u0026b",["c",{"x":1.0}],"./meanwhile/tui.ts"]`, 1))
	m.install()
	m.uninstall()
	if got := m.read(tui); got != plugins {
		t.Errorf("got %s", got)
	}
}

func TestAStatusLineThatCouldNotComeBackIsRefused(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.write(settings, strings.Replace(withLine, "mine", "f\xfcr", 1))
	if _, err := m.planInstall(); err == nil || !strings.Contains(err.Error(), "statusLine is not UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestAnotherProgramsStatusLineIsNotOurs(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.write(settings, strings.Replace(withLine, "echo 'mine'", "'/bin/other' 'status-line' 'claude' 2>/dev/null || true", 1))
	m.roundTrip(func() {})
}

// eachFile runs a test for every file that an install writes, on every harness.
func eachFile(t *testing.T, test func(m *machine, path string, f harness.File)) {
	for _, setup := range setups() {
		for _, project := range []bool{false, true} {
			sample := newMachine(t, setup)
			for _, place := range setup.Places(sample.env, project) {
				for _, f := range place.Files {
					if place.Needs != "" {
						continue
					}
					path := strings.TrimPrefix(filepath.Join(place.Root, f.Path), sample.root+"/")
					t.Run(path, func(t *testing.T) {
						m := newMachine(t, setup)
						m.project = project
						test(m, path, f)
					})
				}
			}
		}
	}
}

func TestAFileThatOnlyMentionsMeanwhileIsNotOurs(t *testing.T) {
	eachFile(t, func(m *machine, path string, _ harness.File) {
		m.write(path, "{\"meanwhile\": \"x 'hook' 'claude'; x 'hook' 'gemini'\"}\n# Written by meanwhile\n"+
			"// Installed by `meanwhile install pi`\n// Installed by `meanwhile install opencode`\n")
		before := m.tree()
		if _, err := m.planInstall(); err == nil || !strings.Contains(err.Error(), "not written by meanwhile") {
			m.Errorf("install: %v", err)
		}
		m.uninstall()
		m.wantTree(before)
	})
}

func TestAnEditToOneOfOurFilesIsKept(t *testing.T) {
	eachFile(t, func(m *machine, path string, f harness.File) {
		for _, step := range []func(){m.install, m.uninstall} {
			m.install()
			m.write(path, string(f.Content)+"mine")
			step()
			copies, _ := filepath.Glob(m.path(path) + ".edited-*")
			if len(copies) != 1 || m.read(strings.TrimPrefix(copies[0], m.root)) != string(f.Content)+"mine" {
				m.Fatalf("the copies are %v", copies)
			}
			m.must(os.Remove(copies[0]))
		}
	})
}
