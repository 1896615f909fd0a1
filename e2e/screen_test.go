//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// screen is a harness in a tmux server of its own.
type screen struct{ w *world }

// open starts the harness supervised, in a terminal.
func (w *world) open(extra ...string) *screen {
	return w.openCommand(slices.Concat(w.attached(), extra)...)
}

func (w *world) openCommand(command ...string) *screen {
	w.t.Helper()
	s := &screen{w}
	s.tmux(slices.Concat([]string{"-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "40", "env"}, command)...)
	pid, err := strconv.Atoi(strings.TrimSpace(s.tmux("display-message", "-p", "#{pane_pid}")))
	must(w.t, err)
	w.t.Cleanup(func() {
		if w.t.Failed() || testing.Verbose() {
			w.t.Logf("screen:\n%s", s.text())
		}
		_ = s.command("kill-server").Run()
		w.wait("the harness to exit", func() bool { return !proc.Alive(pid, 0) })
	})
	s.waitFor(w.h.ready)
	return s
}

func (s *screen) command(args ...string) *exec.Cmd {
	return s.w.command("tmux", append([]string{"-u", "-S", filepath.Join(s.w.home, "tmux.sock")}, args...)...)
}

func (s *screen) tmux(args ...string) string {
	s.w.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.w.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s *screen) text() string {
	out, _ := s.command("capture-pane", "-p").Output()
	return strings.TrimSpace(string(out))
}

func (s *screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// pressUntil is for a dialog that drops keys for a moment after it opens. It
// leaves each press time to show, since one too many would answer the next dialog.
func (s *screen) pressUntil(key, pattern string) {
	s.w.t.Helper()
	re := regexp.MustCompile(pattern)
	s.pressAgainUntil(key, time.Time{}, key+" to bring up "+pattern, func() bool { return re.MatchString(s.text()) })
}

func (s *screen) pressAgainUntil(key string, pressed time.Time, what string, condition func() bool) {
	s.w.t.Helper()
	s.w.wait(what, func() bool {
		if condition() {
			return true
		}
		if time.Since(pressed) > 5*time.Second {
			s.press(key)
			pressed = time.Now()
		}
		return false
	})
}

func (s *screen) escape() {
	s.w.t.Helper()
	s.press("Escape")
	if s.w.h.confirmEscape != "" {
		s.waitFor(s.w.h.confirmEscape)
		s.press("Escape")
	}
}

func (s *screen) enter(text string) {
	s.w.t.Helper()
	s.press("-l", text)
	s.waitFor(regexp.QuoteMeta(text))
	s.press(slices.Concat(s.w.h.beforeEnter, []string{"Enter"})...)
}

// promptAgain starts a turn after one that was cut short. Gemini CLI 0.72.0
// drops Enter until it has wound that one up, which its screen does not show.
func (s *screen) promptAgain(text string) {
	s.w.t.Helper()
	before := len(s.w.model.Requests("main"))
	s.enter(text)
	s.pressAgainUntil("Enter", time.Now(), "the next turn to begin", func() bool { return len(s.w.model.Requests("main")) > before })
}

// prompt starts the main agent's part.
func (s *screen) prompt() *screen {
	s.w.t.Helper()
	if s.w.h.dropsEnter {
		s.promptAgain(scripted.Tag("main") + " go")
	} else {
		s.enter(scripted.Tag("main") + " go")
	}
	return s
}

// waitFor returns how long it took for the pattern to be on screen.
func (s *screen) waitFor(pattern string) time.Duration {
	s.w.t.Helper()
	start := time.Now()
	s.capture(pattern)
	return time.Since(start)
}

// capture returns the first screen that shows the pattern. One taken after it
// might be half drawn.
func (s *screen) capture(pattern string) (text string) {
	s.w.t.Helper()
	re := regexp.MustCompile(pattern)
	s.w.wait("the screen to show "+pattern, func() bool {
		text = s.text()
		return re.MatchString(text)
	})
	return text
}

// waitForCard returns how long it took for the personas' check-in to be on screen.
func (s *screen) waitForCard() time.Duration {
	s.w.t.Helper()
	age := ` reported \d+s ago.*`
	if s.w.h.keepsCards {
		age = ` · \d+s`
	}
	r, q := scripted.Checkin(), regexp.QuoteMeta
	return s.waitFor(fmt.Sprintf(`Progress · .*%s\n\s*Current  %s\s+Why      %s\s+Found    %s\s+Next     %s`, age, q(r.Current), q(r.Why), q(r.Found), q(r.Next)))
}

func (s *screen) waitGone(pattern string) {
	s.w.t.Helper()
	re := regexp.MustCompile(pattern)
	s.w.wait("the screen to lose "+pattern, func() bool { return !re.MatchString(s.text()) })
}
