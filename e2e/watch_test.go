//go:build e2e

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

var updateScreens = flag.Bool("update-screens", false, "rewrite the dashboard's golden screens")

const watchedAgents = `{"agent":"main","kind":"start","project":"/src/shop","harness":"custom","policy":{"checkinAfterMs":600000}}
{"agent":"explore","kind":"start","name":"explore","parent":"main","label":"Map config precedence","model":"small","policy":{"checkinAfterMs":600000}}
{"agent":"explore","kind":"usage","inputTokens":48200,"outputTokens":2150}
{"agent":"explore","kind":"report","current":"Tracing the \u001b[2J\u001b]2;taken\u0007profiles.","why":"Two sources disagree.","next":"Verify the launch."}
{"agent":"explore","kind":"tool-start","call":"1","tool":"Grep"}
{"agent":"review","kind":"start","project":"/src/billing","label":"Review the migration"}
{"agent":"review","kind":"input-needed","reason":"permission"}`

// newViewer is a world with no harness, whose agents come from `emit`.
func newViewer(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, &harness{ready: "q quit", setUp: func(*world) {}}, scripted.Script{})
}

func (w *world) feedEvents(events string) string {
	w.t.Helper()
	cmd := w.command("meanwhile", "emit")
	cmd.Stdin = strings.NewReader(events)
	out, err := cmd.Output()
	must(w.t, err)
	return string(out)
}

// openDashboard runs a command at 80x24, and keeps the terminal open after it.
func (w *world) openDashboard(command string) *screen {
	s := w.openCommand("sh", "-c", command+`; echo "exit $?"; read line`)
	s.tmux("resize-window", "-x", "80", "-y", "24")
	return s
}

// wantGolden waits for the screen to match a file. Times are masked, and with
// them the padding that their width decides; internal/view/tui pins exact columns.
func (s *screen) wantGolden(name string) {
	t := s.w.t
	t.Helper()
	timer, padding := regexp.MustCompile(`\d\d:\d\d:\d\d|\b(\d+m)?\d+m?s\b|\b\d+m\b`), regexp.MustCompile(`(\S) {3,}`)
	varying := regexp.MustCompile(`(Time by phase:|custom ·) .*`)
	masked := func() string {
		text := varying.ReplaceAllString(timer.ReplaceAllString(s.text(), "T"), "$1 …")
		return padding.ReplaceAllString(text, "$1  ") + "\n"
	}
	path := filepath.Join("testdata", "watch-"+name+".txt")
	want, _ := os.ReadFile(path)
	start := time.Now()
	for poll := time.Tick(40 * time.Millisecond); masked() != string(want); <-poll {
		switch waited := time.Since(start); {
		case *updateScreens && waited > 2*time.Second:
			must(t, os.WriteFile(path, []byte(masked()), 0o644))
			return
		case waited > patience:
			t.Fatalf("%s (-want +got; -update-screens rewrites it):\n%s", path, cmp.Diff(string(want), masked()))
		}
	}
}

func TestWatchScreens(t *testing.T) {
	w := newViewer(t)
	s := w.openDashboard("meanwhile watch")
	s.wantGolden("empty")
	w.feedEvents(watchedAgents)
	s.wantGolden("list")
	if title := s.tmux("display-message", "-p", "#{pane_title}"); strings.Contains(title, "taken") {
		t.Errorf("a report set the title to %q", title)
	}
	s.tmux("resize-window", "-x", "150", "-y", "16")
	s.wantGolden("wide")
	s.tmux("resize-window", "-x", "80", "-y", "24")
	s.press("/")
	s.enter("config")
	s.wantGolden("filter")
	s.press("Enter")
	s.wantGolden("thread")
	s.press("?")
	s.waitFor("the agent's own words")

	s.press("q")
	s.waitFor("exit 0")
	if modes := s.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}"); modes != "0 1\n" {
		t.Errorf("the terminal was not restored: alternate screen and cursor are %q", modes)
	}
}

func TestWatchCommands(t *testing.T) {
	w := newViewer(t)
	w.feedEvents(watchedAgents)
	s := w.openDashboard("meanwhile watch")
	s.waitFor("Map config")
	boundary := func(want string) {
		t.Helper()
		if reply := w.feedEvents(`{"agent":"explore","kind":"boundary"}`); !strings.Contains(reply, want) {
			t.Fatalf("the boundary brought %s, want %s", reply, want)
		}
	}
	w.meanwhile("checkins", "off")
	s.press("a")
	s.waitFor("Cannot ask Review the migration: check-ins are off")
	w.meanwhile("checkins", "default")

	s.press("End", "s")
	s.enter("Skip the global profile.")
	s.waitFor(`steer requested for Map config precedence\. It waits for Grep`)
	boundary("Skip the global profile.")
	s.waitFor("steer delivered")

	s.press("a")
	s.waitFor("ask requested")
	boundary(`"remind"`)
	s.waitFor(`asked \w+ ago, no answer yet`)

	s.press("x")
	s.waitFor(`Stop Map config precedence · explore\?`)
	s.press("y")
	s.waitFor("stop requested")
	boundary(`"stop"`)
	s.waitFor("stop delivered")
}

func TestWatchSaysWhenItIsStaleAndReconnects(t *testing.T) {
	w := newViewer(t)
	w.feedEvents(watchedAgents)
	s := w.openDashboard("NO_COLOR=1 meanwhile watch")
	s.waitFor("1 needs you")
	if painted := s.tmux("capture-pane", "-p", "-e"); strings.Contains(painted, "\x1b") {
		t.Errorf("styles under NO_COLOR: %q", painted)
	}

	pid := w.signalDaemon(syscall.SIGSTOP)
	t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	s.waitFor("Stale for .*does not answer")
	must(t, syscall.Kill(pid, syscall.SIGCONT))
	s.waitGone("Stale")

	w.signalDaemon(syscall.SIGKILL)
	s.waitFor(`(?s)Stale for .*not running.*Map config`)
	w.feedEvents(`{"agent":"review","kind":"input-given"}`)
	s.waitGone("Stale|needs you")
	s.waitFor("Tracing the profiles")
}

func TestDemoOpensTheDashboardAndEndsByItself(t *testing.T) {
	s := newViewer(t).openDashboard("meanwhile demo")
	s.waitFor(`(?s)demo: scripted agents.*Current  Applying`)
	s.waitFor("41 files")
	s.waitFor("no local CPU")
	s.waitFor(`(?s)five situations.*exit 0`)
}

func TestTheDashboardStopsOneCallOfTheDemo(t *testing.T) {
	s := newViewer(t).openDashboard("meanwhile demo")
	s.press("/")
	s.enter("schema")
	s.waitFor("waiting on a connection")
	s.press("c")
	s.waitFor(`(?s)Download the schema \(curl\).*1 process.*Stop this call\?`)
	s.press("y")
	s.waitFor(`(?s)Fetch the API schema.*done.*Stopped the call`)
	s.press("Escape")
	s.waitFor(`Run the suite \(make test\) · busy`)
}

func TestDemoAgentsObeyTheDashboard(t *testing.T) {
	s := newViewer(t).openDashboard("meanwhile demo")
	s.press("/")
	s.enter("explore")
	s.waitFor("Map config")
	s.press("s")
	s.enter("Look at the launcher.")
	s.waitFor("Reading the message that you sent")
	s.press("x", "y")
	s.waitFor("cancelled")
	s.press("q")
	s.waitFor("exit 0")
}
