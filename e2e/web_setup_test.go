//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/chromium"
)

// site is `meanwhile web` over a daemon of its own, fed by `meanwhile emit`.
type site struct {
	t      *testing.T
	dir    string
	url    string
	server *exec.Cmd
	// emit sends one event and returns its reply.
	emit func(meanwhile.Event) meanwhile.Reply
	tab  context.Context
}

// newSite begins with a main agent and its children "one" and "two".
func newSite(t *testing.T) *site {
	t.Parallel()
	dir, err := os.MkdirTemp("", "mw")
	must(t, err)
	s := &site{t: t, dir: dir}
	t.Cleanup(func() {
		_ = s.command("daemon", "stop").Run()
		os.RemoveAll(dir)
	})

	s.server = s.command("web")
	s.url, err = s.start(s.server).ReadString('\n')
	must(t, err)
	s.url = strings.TrimSpace(s.url)

	emitter := s.command("emit")
	events, err := emitter.StdinPipe()
	must(t, err)
	replies := json.NewDecoder(s.start(emitter))
	s.emit = func(e meanwhile.Event) (reply meanwhile.Reply) {
		t.Helper()
		must(t, json.NewEncoder(events).Encode(e))
		must(t, replies.Decode(&reply))
		if reply.Error != "" {
			t.Fatal(reply.Error)
		}
		return reply
	}
	s.emit(meanwhile.Event{Agent: "main", Kind: "start"})
	for _, name := range []string{"one", "two"} {
		s.emit(meanwhile.Event{Agent: name, Kind: "start", Parent: "main", Name: name, Label: "The task of " + name})
	}
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(binDir, "meanwhile"), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir, "PATH=" + filepath.Join(s.dir, "bin"), "MEANWHILE_HOME=" + filepath.Join(s.dir, "instance")}
	return cmd
}

func (s *site) start(cmd *exec.Cmd) *bufio.Reader {
	stdout, err := cmd.StdoutPipe()
	must(s.t, err)
	must(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return bufio.NewReader(stdout)
}

// browse opens the page. The test fails if a script throws or the content
// security policy has to block something.
func (s *site) browse() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	s.t.Cleanup(cancel)
	tab, stop, err := chromium.Start(ctx)
	must(s.t, err)
	s.tab = tab
	var wg sync.WaitGroup
	messages := chromedp.Console(tab)
	wg.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Source != "network" {
				s.t.Errorf("the console says: %s", m.Text)
			}
		}
	})
	s.t.Cleanup(func() {
		stop()
		wg.Wait()
	})
	s.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(s.url))
	s.see(agentRow("two"), "The task of two")
}

func (s *site) do(actions ...chromedp.Action[chromedp.Void]) {
	s.t.Helper()
	must(s.t, chromedp.Do(s.tab, actions...))
}

// press puts each character in its key's own event, as a keyboard does.
// chromedp.KeyEvent would type it even after the page has taken the key.
func (s *site) press(keys ...string) {
	s.t.Helper()
	for _, r := range strings.Join(keys, "") {
		events := kb.Encode(r)
		down, up := events[0], events[len(events)-1]
		down.Text = kb.Keys[r].Text
		_, err := chromedp.Call(s.tab, input.DispatchKeyEvent, *down)
		must(s.t, err)
		_, err = chromedp.Call(s.tab, input.DispatchKeyEvent, *up)
		must(s.t, err)
	}
}

// until waits for a JavaScript expression to be true.
func (s *site) until(condition string) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for poll := time.Tick(20 * time.Millisecond); ; <-poll {
		holds, err := chromedp.Run(s.tab, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		must(s.t, err)
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(s.tab, chromedp.Evaluate[string]("document.body.innerText"))
			s.t.Fatalf("gave up waiting for %s on:\n%.3000s", condition, text)
		}
	}
}

// see waits for a visible element to hold the text.
func (s *site) see(selector, text string) {
	s.t.Helper()
	s.until(fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text))
}

func (s *site) focusIn(selector string) {
	s.t.Helper()
	s.until(fmt.Sprintf("document.activeElement.closest(%q)", selector))
}

func (s *site) click(selector string) {
	s.t.Helper()
	s.see(selector, "")
	s.do(chromedp.Click(chromedp.CSS(selector)))
}

func (s *site) eval(script string) {
	s.t.Helper()
	s.until("((" + script + "), true)")
}

// onScreen waits until the top of the element is what the user sees at its place.
func (s *site) onScreen(selector string) {
	s.t.Helper()
	s.until(fmt.Sprintf(`((e) => { const r = e?.getBoundingClientRect(); return e?.contains(document.elementFromPoint(r.x + 20, r.y + 10)) })(document.querySelector(%q))`, selector))
}

// pauseDaemon makes the site's daemon hang until resume is called, or the test ends.
func (s *site) pauseDaemon() (resume func()) {
	s.t.Helper()
	out, err := s.command("daemon", "status", "--json").Output()
	must(s.t, err)
	var daemon struct{ PID int }
	must(s.t, json.Unmarshal(out, &daemon))
	if daemon.PID <= 0 {
		s.t.Fatalf("no pid in %s", out)
	}
	must(s.t, syscall.Kill(daemon.PID, syscall.SIGSTOP))
	resume = sync.OnceFunc(func() { _ = syscall.Kill(daemon.PID, syscall.SIGCONT) })
	s.t.Cleanup(resume)
	return resume
}

// wantNoCommands fails if anything waits for one of the agents.
func (s *site) wantNoCommands(agents ...string) {
	s.t.Helper()
	for _, id := range agents {
		if got := s.emit(meanwhile.Event{Agent: id, Kind: "boundary"}).Directives; len(got) > 0 {
			s.t.Errorf("%s was sent %+v", id, got)
		}
	}
}

func agentRow(id string) string { return fmt.Sprintf(".agent[data-id=%q]", id) }
