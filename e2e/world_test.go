//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// patience is how long any condition may take on a loaded machine.
	patience = 40 * time.Second
	// threshold is short enough to wait for, and long enough that an agent
	// does not fall due again between two scripted steps.
	threshold = "3s"
	dummyKey  = "sk-dummy-key-for-the-scripted-model-0000"
)

// world is one throwaway home with a project, a model server and a daemon.
type world struct {
	t       testing.TB
	h       *harness
	home    string
	project string
	env     []string
	script  scripted.Script
	model   *scripted.Server
	daemon  wire.Client
	// enter, if set, precedes each command, and takes it into other namespaces.
	enter []string
}

func newWorld(t testing.TB, h *harness, script scripted.Script) *world {
	t.Helper()
	// Not t.TempDir, whose long name would not fit a socket's.
	root, err := os.MkdirTemp("", "mw")
	must(t, err)
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	w := &world{t: t, h: h, home: filepath.Join(root, "home"), project: filepath.Join(root, "project"), script: script, model: scripted.Start(script)}
	w.daemon.Home = home.Home{State: filepath.Join(w.home, ".local", "state", "meanwhile")}
	w.env = []string{
		"HOME=" + w.home, "TMPDIR=" + filepath.Join(root, "tmp"), "PATH=" + binDir + ":" + h.dir + ":/usr/bin:/bin",
		"SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8", "MEANWHILE_CHECKIN_AFTER=" + threshold,
		// Whatever a harness might still try to reach ends at the model server.
		"HTTP_PROXY=" + w.model.URL, "HTTPS_PROXY=" + w.model.URL, "NO_PROXY=127.0.0.1",
	}
	for _, dir := range []string{w.home, filepath.Join(root, "tmp")} {
		must(t, os.Mkdir(dir, 0o700))
	}
	// It also ends when the project is removed, so that none outlives its test.
	w.write("wait.sh", `touch "$1.waiting"; while [ -e wait.sh ] && [ ! -e "$1.released" ]; do sleep 0.1; done; echo "released $1"`)
	h.setUp(w)
	t.Cleanup(func() {
		if t.Failed() {
			w.dump()
		}
		w.model.Close()
		_ = w.command("meanwhile", "daemon", "stop").Run()
		os.RemoveAll(root)
	})
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) dump() {
	for _, r := range w.model.Requests() {
		w.t.Logf("request from %s ends: %.300q", r.Agent, r.Texts[max(0, len(r.Texts)-2):])
	}
	status, _ := w.command("meanwhile", "status", "--all").CombinedOutput()
	log, _ := os.ReadFile(w.daemon.Home.LogFile())
	w.t.Logf("status:\n%s\nlog:\n%s", status, log)
}

// write creates a file, in the project unless the path is absolute.
func (w *world) write(path string, content any) {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.project, path)
	}
	text, ok := content.(string)
	if !ok {
		data, err := json.Marshal(content)
		must(w.t, err)
		text = string(data)
	}
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(w.t, os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) exists(path string) bool {
	_, err := os.Stat(filepath.Join(w.project, path))
	return err == nil
}

func (w *world) waitBlocked(name string) {
	w.t.Helper()
	w.wait("the command "+name+" to start", func() bool { return w.exists(name + ".waiting") })
}

func (w *world) release(name string) { w.write(name+".released", "") }

// command returns a command with the world's environment and no other.
func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("/usr/bin/env", slices.Concat(w.enter, []string{program}, args)...)
	cmd.Dir, cmd.Env = w.project, w.env
	return cmd
}

func (w *world) meanwhile(args ...string) string {
	w.t.Helper()
	out, err := w.command("meanwhile", args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("meanwhile %q: %v\n%s", args, err, out)
	}
	if args[0] == "install" && w.h.review != nil {
		w.h.review(w)
	}
	return string(out)
}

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

// wantNoComplaint checks that nothing of meanwhile's is on stderr.
func (p *process) wantNoComplaint() {
	p.w.t.Helper()
	text := p.stderr.String()
	if p.w.h.logsToError {
		text = regexp.MustCompile(`(?m)^.*(meanwhile|[Ff]ailed|ERROR).*$`).FindString(text)
	}
	equal(p.w.t, "stderr", text, "")
}

// wait returns how long it took for the condition to hold.
func (w *world) wait(what string, condition func() bool) time.Duration {
	w.t.Helper()
	start := time.Now()
	for poll := time.Tick(40 * time.Millisecond); !condition(); <-poll {
		if time.Since(start) > patience {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
	return time.Since(start)
}

func (w *world) agents() []meanwhile.Agent {
	s, _ := w.daemon.Snapshot(w.t.Context(), wire.Query{All: true})
	return s.Agents
}

// agent returns the agent that plays a part, or the zero Agent.
func (w *world) agent(name string) meanwhile.Agent {
	for _, a := range w.agents() {
		if a.Label == label(name) || a.Name == name && a.Parent != "" || name == "main" && a.Parent == "" {
			return a
		}
	}
	return meanwhile.Agent{}
}

func (w *world) waitCheckin(name string, state meanwhile.CheckinState) {
	w.t.Helper()
	w.wait(name+" to be "+string(state), func() bool { return w.agent(name).Checkin.State == state })
}

// openWhenDue holds an agent's reply until its reminder is due.
func (w *world) openWhenDue(name string, g *scripted.Gate) {
	w.t.Helper()
	w.waitCheckin(name, meanwhile.CheckinDue)
	g.Open()
}

func (w *world) waitAllEnded() time.Duration {
	w.t.Helper()
	return w.wait("every agent to end", func() bool {
		agents := w.agents()
		return len(agents) > 0 && !slices.ContainsFunc(agents, func(a meanwhile.Agent) bool { return !a.State.Ended() })
	})
}

// reasons returns the reasons of an agent's history entries of one kind.
func (w *world) reasons(name string, kind history.Kind) (reasons []string) {
	w.t.Helper()
	thread, err := w.daemon.Thread(w.t.Context(), w.agent(name).ID)
	must(w.t, err)
	for _, e := range thread.History {
		if e.Kind == kind {
			reasons = append(reasons, e.Reason)
		}
	}
	return reasons
}

// signalDaemon returns the pid that it sent the signal to.
func (w *world) signalDaemon(signal syscall.Signal) int {
	w.t.Helper()
	status, err := w.daemon.Status(w.t.Context())
	must(w.t, err)
	must(w.t, syscall.Kill(status.PID, signal))
	return status.PID
}

func (w *world) last(agent string) scripted.Request {
	w.t.Helper()
	requests := w.model.Requests(agent)
	if len(requests) == 0 {
		w.t.Fatalf("%s made no request", agent)
	}
	return requests[len(requests)-1]
}

// reminders returns how many reminders each of an agent's requests holds.
func (w *world) reminders(agent string) (counts []int) {
	for _, r := range w.model.Requests(agent) {
		counts = append(counts, r.Reminders())
	}
	return counts
}

// wantRealResult checks that the parent was given the child's result, and no check-in.
func (w *world) wantRealResult(parent, child string) {
	w.t.Helper()
	if r := w.last(parent); r.Count(scripted.Result(child)) == 0 || r.Count(scripted.Checkin().Current) > 0 || r.Reminders() > 0 {
		w.t.Errorf("%s did not get just the result of %s: %q", parent, child, r.Texts[len(r.Texts)-1])
	}
}

// wantUndisturbedParentOfTwo checks that the parent made no request but those
// that start and collect its two children, and was not reminded.
func (w *world) wantUndisturbedParentOfTwo() {
	w.t.Helper()
	want := []int{0, 0}
	if w.h.await != nil && len(w.model.Requests("main")) > len(want) {
		want = append(want, 0) // they ended apart
	}
	equal(w.t, "reminders in the parent's requests", w.reminders("main"), want)
}

// ourFiles returns the content of every file that meanwhile keeps, by path.
func (w *world) ourFiles() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{w.daemon.Home.State, filepath.Join(w.project, ".claude", "specs")} {
		_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() {
				data, _ := os.ReadFile(path)
				files[path] = string(data)
			}
			return nil
		})
	}
	return files
}
