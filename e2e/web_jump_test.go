//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
)

func TestWebJumpsToTheSessionsPane(t *testing.T) {
	s := newSite(t)
	program, err := exec.LookPath("tmux")
	must(t, err)
	must(t, os.Mkdir(filepath.Join(s.dir, "bin"), 0o700))
	must(t, os.Symlink(program, filepath.Join(s.dir, "bin", "tmux")))
	socket := filepath.Join(s.dir, "tmux")
	tmux := func(args ...string) string {
		t.Helper()
		cmd := exec.Command(program, append([]string{"-S", socket, "-f", "/dev/null"}, args...)...)
		cmd.Env = s.command().Env
		out, err := cmd.Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	tmux("new-session", "-d", "-s", "work", "/bin/cat")
	t.Cleanup(func() { tmux("kill-server") })
	pid, err := strconv.Atoi(tmux("new-window", "-d", "-P", "-F", "#{pane_pid}", "/bin/cat"))
	must(t, err)

	start, err := json.Marshal(meanwhile.Event{Agent: "over", Kind: "start", Label: "Search facets", PID: pid})
	must(t, err)
	emit := s.command("emit")
	emit.Env, emit.Stdin = append(emit.Env, "TMUX="+socket+",0,0"), strings.NewReader(string(start))
	must(t, emit.Run())
	s.emit(meanwhile.Event{Agent: "over", Kind: "idle"})

	s.browse()
	s.see(agentRow("over"), "work:1")
	s.press("ng")
	s.see(agentRow("over"), "Jumped to Search facets.")
	if window := tmux("display-message", "-p", "-t", "work:", "#{window_index}"); window != "1" {
		t.Errorf("tmux shows window %s", window)
	}
	s.until(`!document.querySelector("#counts .turn")`)
}
