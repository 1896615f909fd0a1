//go:build unix

package install_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/setup/install"
)

func TestSettingsComeBackByteForByte(t *testing.T) {
	for name, text := range map[string]string{
		"no bytes": "", "space": " \n", "only a comment": "// later", "only a mark": "\uFEFF", "empty object": "{}",
		"a status line": withLine,
		"null":          `{"statusLine": null}`,
		"no command":    `{"statusLine": {"padding": 2}}`,
		"odd spelling":  `{"statusLine":{"refreshInterval":2.50,"command":"\u0027a\/b\u0027 \u0026\u0026 c\n","type":"command"}}`,
		"every second":  `{"statusLine":{"type":"command","command":"date","refreshInterval":1}}`,
		"all at once": "\uFEFF// top\r\n{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"other\"},]}]}, /* theirs */\r\n" +
			"\t\"statusLine\": { // mine\r\n\t\t\"type\": \"command\",\r\n\t\t\"command\": \"line.sh\", // why\r\n\t},\r\n}",
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, claude.Setup())
			m.write(settings, text)
			m.roundTrip(func() { m.wantAttached(settings) })
		})
	}
}

func TestWhatDidNotExistIsRemoved(t *testing.T) {
	for _, setup := range []harness.Setup{claude.Setup(), pi.Setup()} {
		for _, project := range []bool{false, true} {
			m := newMachine(t, setup)
			m.project = project
			m.roundTrip(func() {})
			// An empty folder that was there stays.
			for _, dir := range []string{"home/.claude/skills", "home/.pi/agent/extensions", "project/.claude", "project/.pi"} {
				m.must(os.MkdirAll(m.path(dir), 0o755))
			}
			m.roundTrip(func() {})
		}
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	for name, link := range map[string]func(m *machine) error{
		"symbolic": func(m *machine) error { return os.Symlink("../../dotfiles/claude.json", m.path(settings)) },
		"hard":     func(m *machine) error { return os.Link(m.path("dotfiles/claude.json"), m.path(settings)) },
		"dangling": func(m *machine) error {
			m.must(os.Remove(m.path("dotfiles/claude.json")))
			return os.Symlink(m.path("dotfiles/claude.json"), m.path(settings))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, claude.Setup())
			m.write("dotfiles/claude.json", withLine)
			m.must(os.Chmod(m.path("dotfiles/claude.json"), 0o640))
			m.must(os.Mkdir(m.path("home/.claude"), 0o755))
			m.must(link(m))
			m.roundTrip(func() { m.wantAttached("dotfiles/claude.json") })
		})
	}
}

func TestEditsInBetweenSurvive(t *testing.T) {
	for name, c := range map[string]struct{ original, old, new string }{
		"another key":      {withLine, `"opus"`, `"sonnet"`},
		"a key at the end": {"{\n  \"a\": 1\n}\n", "\n}\n", ",\n  \"z\": 2\n}\n"},
		"a comment":        {withLine, `"type"`, `/* note */ "type"`},
		"the padding":      {withLine, `"padding": 1`, `"padding": 3`},
		"their command":    {withLine, "echo", "printf"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, claude.Setup())
			m.write(settings, c.original)
			m.install()
			m.write(settings, strings.Replace(m.read(settings), c.old, c.new, 1))
			m.uninstall()
			if got, want := m.read(settings), strings.Replace(c.original, c.old, c.new, 1); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestANewStatusLineAndNewFilesSurvive(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.install()
	m.write(settings, withLine)
	m.write(plugin+"/SKILL.md", "mine")
	m.install()
	m.uninstall()
	if m.read(settings) != withLine || m.read(plugin+"/SKILL.md") != "mine" {
		t.Errorf("left %v", m.tree())
	}
}

func TestUninstallNeedsNeitherReceiptNorTheSameProgram(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.write(settings, withLine)
	m.write("home/.claude/skills/other/SKILL.md", "")
	m.roundTrip(func() {
		m.must(os.Remove(m.path(plugin + "/.install.json")))
		m.env.Executable = "/elsewhere/meanwhile"
	})
	m.roundTrip(func() { m.must(os.RemoveAll(m.path(plugin))) })
	m.roundTrip(func() {
		m.env.Executable = "/moved/meanwhile"
		m.install()
		m.wantAttached(settings)
	})
}

func TestRefusalsChangeNothing(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{settings, "{\n  \"a\": 1\n  \"b\": 2\n}", "settings.json: line 3, column 3"},
		{settings, `{"statusLine": "date"}`, "statusLine is not an object"},
		{settings + "/x", "", "not a regular file"},
		{plugin + "/hooks/hooks.json", "{}", "was not written by meanwhile"},
	} {
		m := newMachine(t, claude.Setup())
		m.write(c.path, c.text)
		if _, err := m.planInstall(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAFailedInstallIsRolledBack(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.write(settings, "{}")
	plan, err := m.planInstall()
	m.must(err)
	m.write(settings, withLine)
	before := m.tree()
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("got %v", err)
	}
	m.wantTree(before)
}

func TestAProjectKeepsThisMachinesPathsOutOfItsRepository(t *testing.T) {
	for _, setup := range []harness.Setup{claude.Setup(), pi.Setup()} {
		m := newMachine(t, setup)
		m.project = true
		m.write("project/.claude/settings.json", withLine)
		m.roundTrip(func() {
			for path, content := range m.tree() {
				dir, _, inOurs := strings.Cut(path, "/meanwhile/")
				if strings.Contains(content, "/opt/") && (!inOurs || !strings.HasSuffix(m.read(dir+"/meanwhile/.gitignore"), "\n*\n")) {
					t.Errorf("%s names the program and would be committed", path)
				}
			}
		})
	}
}

func TestPiHomes(t *testing.T) {
	m := newMachine(t, pi.Setup())
	m.env.Environ = append(m.env.Environ, "PI_CODING_AGENT_DIR=~/elsewhere")
	m.write("home/.gentle-shell/config.json", "{}")
	m.roundTrip(func() {
		m.read("home/elsewhere/extensions/meanwhile.ts")
		m.read("home/.gentle-shell/agent/extensions/meanwhile.ts")
	})
}

func TestExecutable(t *testing.T) {
	m := newMachine(t, claude.Setup())
	running := m.path("cellar/1.0/meanwhile")
	m.write("cellar/1.0/meanwhile", "")
	m.must(os.Chmod(running, 0o755))
	m.must(os.Symlink(running, m.path("home/meanwhile")))
	for _, c := range []struct{ path, calledAs, want string }{
		{m.path("home"), running, m.path("home/meanwhile")},
		{"", m.path("home/meanwhile"), m.path("home/meanwhile")},
		{"", "meanwhile", running},
	} {
		t.Setenv("PATH", c.path)
		if got, err := install.Executable(running, c.calledAs); got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	for _, path := range []string{"/tmp/go-build12/b001/exe/meanwhile", "/cache/ab/" + strings.Repeat("a", 64) + "-d/meanwhile"} {
		if _, err := install.Executable(path, path); err == nil || !strings.Contains(err.Error(), "go run") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestALinkInPlaceOfTheReceiptHarmsNoFile(t *testing.T) {
	m := newMachine(t, claude.Setup())
	m.project = true
	place := m.setup.Places(m.env, true)[0]
	receipt := filepath.Join(place.Root, place.Receipt)
	m.write("home/notes", "mine")
	m.must(os.MkdirAll(filepath.Dir(receipt), 0o755))
	m.must(os.Symlink(m.path("home/notes"), receipt))
	before := m.tree()
	if _, err := m.planInstall(); err == nil || !strings.Contains(err.Error(), "not written by meanwhile") {
		t.Errorf("install: %v", err)
	}
	m.uninstall()
	m.wantTree(before)
}
