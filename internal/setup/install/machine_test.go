//go:build unix

package install_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/setup/install"
)

const (
	settings = "home/.claude/settings.json"
	plugin   = "home/.claude/skills/meanwhile"
	program  = "/opt/it's here/meanwhile"
	withLine = "{\n  \"model\": \"opus\",\n  \"statusLine\": {\n    \"type\": \"command\",\n    \"command\": \"echo 'mine'\",\n    \"padding\": 1\n  }\n}\n"
)

// machine is a folder with a home and a project in it.
type machine struct {
	*testing.T
	root    string
	setup   harness.Setup
	env     harness.Env
	project bool
}

func newMachine(t *testing.T, setup harness.Setup) *machine {
	m := &machine{T: t, root: t.TempDir(), setup: setup}
	m.env = harness.Env{Environ: []string{"HOME=" + m.path("home")}, Dir: m.path("project"), Executable: program}
	m.write("home/.profile", "")
	m.write("project/README", "")
	return m
}

func (m *machine) path(rel string) string { return filepath.Join(m.root, rel) }

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(rel, text string) {
	m.must(os.MkdirAll(filepath.Dir(m.path(rel)), 0o755))
	m.must(os.WriteFile(m.path(rel), []byte(text), 0o644))
}

func (m *machine) read(rel string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(rel))
	m.must(err)
	return string(data)
}

// tree returns every name with its mode and its content or link.
func (m *machine) tree() map[string]string {
	all := map[string]string{}
	m.must(filepath.Walk(m.root, func(path string, info fs.FileInfo, err error) error {
		content, linkErr := os.Readlink(path)
		if linkErr != nil {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		all[strings.TrimPrefix(path, m.root+"/")] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return all
}

func (m *machine) wantTree(want map[string]string) {
	m.Helper()
	if diff := cmp.Diff(want, m.tree()); diff != "" {
		m.Errorf("files (-want +got):\n%s", diff)
	}
}

func (m *machine) planInstall() (*install.Plan, error) {
	return install.Attach(m.setup.Places(m.env, m.project), m.env.Executable)
}

func (m *machine) install() {
	m.Helper()
	plan, err := m.planInstall()
	m.must(err)
	m.must(plan.Apply())
}

func (m *machine) uninstall() {
	m.Helper()
	plan, err := install.Detach(m.setup.Places(m.env, m.project))
	m.must(err)
	m.must(plan.Apply())
}

// roundTrip installs twice, calls between, and uninstalls once.
func (m *machine) roundTrip(between func()) {
	m.Helper()
	before := m.tree()
	m.install()
	once := m.tree()
	m.install()
	m.wantTree(once)
	between()
	m.uninstall()
	m.wantTree(before)
}

func (m *machine) wantAttached(rel string) {
	m.Helper()
	if strings.Count(m.read(rel), "'status-line'") != 1 {
		m.Errorf("%s does not have meanwhile once:\n%s", rel, m.read(rel))
	}
}
