//go:build e2e

package e2e

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// process is a harness that runs without a screen.
type process struct {
	w              *world
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	exited         chan struct{}
}

// start runs the harness supervised, with the main agent's prompt.
func (w *world) start(extra ...string) *process {
	return w.startWith(nil, scripted.Tag("main")+" go", extra...)
}

func (w *world) startCommand(program string, args ...string) *process {
	p := &process{w: w, cmd: w.command(program, args...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = &p.stdout, &p.stderr, time.Second
	must(w.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	w.t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
	})
	return p
}

func (p *process) wait() int {
	p.w.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.w.t.Fatal("the harness did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// finish waits for a clean exit with the main agent's result and nothing else.
func (p *process) finish() {
	p.w.t.Helper()
	if code := p.wait(); code != 0 || strings.TrimSpace(p.stdout.String()) != scripted.Result("main") {
		p.w.t.Fatalf("exit %d\nstdout: %s\nstderr: %s", code, &p.stdout, &p.stderr)
	}
}

// finishAfterNarration is finish for a harness that also prints what the agent said on the way.
func (p *process) finishAfterNarration() {
	p.w.t.Helper()
	if code := p.wait(); code != 0 || !strings.HasSuffix(strings.TrimSpace(p.stdout.String()), scripted.Result("main")) {
		p.w.t.Fatalf("exit %d\nstdout: %s\nstderr: %s", code, &p.stdout, &p.stderr)
	}
}

// wantNoComplaint checks that nothing of meanwhile's is on stderr.
func (p *process) wantNoComplaint() {
	p.w.t.Helper()
	text := p.stderr.String()
	if p.w.h.logsToError {
		text = regexp.MustCompile(`(?m)^.*(meanwhile|[Ff]ailed|ERROR).*$`).FindString(text)
	}
	equal(p.w.t, "stderr", text, "")
}
