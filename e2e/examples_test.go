//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
)

// The compiler keeps another module out of internal packages.
func TestTheGoExampleBuildsInAModuleOfItsOwn(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("..")
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../examples/agentloop")))
	must(t, os.Remove(filepath.Join(dir, "agent_test.go")))
	// The checkout's own requirements pin the versions.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	const module = "github.com/meanwhile/meanwhile"
	var linked []byte
	for _, args := range [][]string{
		{"mod", "edit", "-module=outside.example/agent", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + checkout},
		{"build", "-o", "agent", "."},
		{"list", "-deps", "."},
	} {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		if linked, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, linked)
		}
	}
	for part, want := range map[string]bool{"meanwhile/supervisor": true, "sqlite": false, "nats": false, "bubbletea": false} {
		equal(t, "whether it links "+part, strings.Contains(string(linked), part), want)
	}
}

func TestTheShellExampleAnswersAndStops(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noHarness, nil)
	script, err := filepath.Abs("../examples/shell/supervised.sh")
	must(t, err)
	p := w.startCommand(script, "sh wait.sh one", "sh wait.sh two", "touch three")
	w.waitBlocked("one")
	w.meanwhile("ask", "shell")
	w.release("one")
	w.waitBlocked("two")
	equal(t, "report", w.agent("main").Checkin.Report, &meanwhile.Report{Current: "Starting shell command 2 of 3.", Found: "All 1 before it exited with status 0."})
	w.meanwhile("stop", "shell")
	w.release("two")
	equal(t, "exit status, state and the third command", []any{p.wait(), w.agent("main").State, w.exists("three")}, []any{130, meanwhile.StateCancelled, false})
}
