//go:build e2e

package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// patience is how long any condition may take on a loaded machine. It must be
	// less than the two minutes after which a harness gives up on a blocked command.
	patience = 100 * time.Second
	dummyKey = "sk-dummy-key-for-the-scripted-model-0000"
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
	// clockRuns is set by runClock.
	clockRuns bool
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
		"SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8", "MEANWHILE_CHECKIN_AFTER=1h",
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

func difference(got, want any) string {
	return cmp.Diff(want, got, cmpopts.IgnoreFields(meanwhile.Report{}, "At"), cmpopts.EquateEmpty())
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := difference(got, want); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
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

func (w *world) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(path)
	must(w.t, err)
	return string(data)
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

// waitEqual is equal, for a value that may take a moment to settle.
func (w *world) waitEqual(what string, get func() any, want any) {
	w.t.Helper()
	got, start := get(), time.Now()
	for poll := time.Tick(40 * time.Millisecond); difference(got, want) != "" && time.Since(start) < patience; <-poll {
		got = get()
	}
	equal(w.t, what, got, want)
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
