//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// container is a PID namespace that shares the world's files. The zero one is the machine itself.
type container struct {
	enter []string
	// kill ends all of its processes at once.
	kill func()
}

func (w *world) newContainer() container {
	holder := w.command("unshare", "--map-current-user", "--pid", "--kill-child", "--mount-proc", "sh", "-c", "echo; sleep 1000 & wait")
	stdout, err := holder.StdoutPipe()
	must(w.t, err)
	must(w.t, holder.Start())
	kill := sync.OnceFunc(func() {
		_ = holder.Process.Kill()
		_ = holder.Wait()
	})
	w.t.Cleanup(kill)
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		w.t.Fatal("this test needs user namespaces")
	}
	first := strconv.Itoa(proc.Descendants(holder.Process.Pid)[0].PID)
	return container{[]string{"nsenter", "--target", first, "--user", "--mount", "--pid", "--preserve-credentials", "env", "--chdir", w.project}, kill}
}

// in has the commands that f makes run in c.
func (w *world) in(c container, f func()) {
	w.enter = c.enter
	f()
	w.enter = nil
}

// startDaemon starts it from a shell that has run the line.
func (w *world) startDaemon(line string) {
	w.t.Helper()
	if out, err := w.command("sh", "-c", line+" && meanwhile status && meanwhile daemon status").CombinedOutput(); err != nil {
		w.t.Fatalf("%v: %s", err, out)
	}
}

// moveDaemon starts the daemon afresh in c. It has checked every process by the time it answers.
func (w *world) moveDaemon(c container) {
	w.meanwhile("daemon", "stop")
	w.in(c, func() { w.startDaemon("true") })
}

// waitSampled waits for a verdict on an agent's long call, which takes the daemon several rounds.
func (w *world) waitSampled(agent func() meanwhile.Agent, want meanwhile.ProcessState) {
	w.t.Helper()
	w.wait("the call to read "+string(want), func() bool {
		a := agent()
		if a.State.Ended() {
			w.t.Fatalf("%s is %s", a.ID, a.State)
		}
		return slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool { return s.Process == want })
	})
}

func (w *world) sessionFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(w.daemon.Home.Sessions(), "*"))
	return folders
}

func TestAHarnessInAnotherPIDNamespaceIsSupervised(t *testing.T) {
	t.Parallel()
	for name, contained := range map[string]struct{ harness, daemon bool }{
		"claude inside":    {harness: true},
		"claude outside":   {daemon: true},
		"claude next door": {harness: true, daemon: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, scripted.Script{
				"main": {Steps: []scripted.Step{scripted.Do(dispatch("kid", "login"))}},
				"kid":  {Steps: []scripted.Step{beginStep("plan", scripted.Do(claude.shell("sh burn.sh"))), beginStep("build", scripted.Do(claude.shell("sleep 100")))}},
			})
			defineAgent(w, "builder", "", stepTable)
			w.write("burn.sh", `while [ -e burn.sh ]; do :; done`)
			w.env = append(w.env, "MEANWHILE_LONG_TOOL=1s")
			var harnessIn, daemonIn container
			if contained.harness {
				harnessIn = w.newContainer()
			}
			if contained.daemon {
				daemonIn = w.newContainer()
			}
			w.moveDaemon(daemonIn)
			var p *process
			w.in(harnessIn, func() { p = w.start() })
			kid := func() meanwhile.Agent { return w.agent("kid") }

			w.waitSampled(kid, meanwhile.ProcessBusy)
			equal(t, "folders of sessions", len(w.sessionFolders()), 1)
			w.meanwhile("ask", kid().ID)
			must(t, os.Remove(filepath.Join(w.project, "burn.sh")))
			w.waitSampled(kid, meanwhile.ProcessInactive)
			equal(t, "reminders", kid().Checkin.AskedCount, 1)
			equal(t, "the status file", w.statuses("login", "builder"), "IN_PROGRESS: COMPLETE IN_PROGRESS PENDING PENDING")

			if contained.harness {
				harnessIn.kill()
			} else {
				must(t, p.cmd.Process.Kill())
			}
			t.Logf("every agent had ended %v after the kill", w.waitAllEnded())
			equal(t, "the child", kid().State, meanwhile.StateLost)
			w.waitEqual("the status file", func() any { return w.statuses("login", "builder") }, "FAILED: COMPLETE FAILED PENDING PENDING")
			w.waitEqual("folders of sessions", func() any { return w.sessionFolders() }, []string{})
		})
	}
}

func (w *world) byID(id string) func() meanwhile.Agent {
	return func() meanwhile.Agent {
		agents := append(w.agents(), meanwhile.Agent{ID: id})
		return agents[slices.IndexFunc(agents, func(a meanwhile.Agent) bool { return a.ID == id })]
	}
}

// startShell runs a harness that opens one call, and runs the line in it.
func (w *world) startShell(c container, id, line string) {
	const call = `echo "{\"agent\":\"$0\",\"kind\":\"tool-start\",\"tool\":\"Bash\",\"pid\":$$,\"policy\":{\"longToolMs\":1000}}" | meanwhile emit; `
	w.in(c, func() { w.startCommand("sh", "-c", call+line+"; exit", id) })
}

func TestContainersWithOnePIDAreToldApartWhereverTheDaemonGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, nil)
	one, two, three := w.newContainer(), w.newContainer(), w.newContainer()
	w.moveDaemon(three)
	w.startShell(one, "one", "yes >/dev/null")
	w.startShell(two, "two", "sleep 1000")
	w.startShell(three, "three", "sleep 1000")
	w.waitSampled(w.byID("one"), meanwhile.ProcessBusy)
	w.waitSampled(w.byID("two"), meanwhile.ProcessInactive)
	w.waitSampled(w.byID("three"), meanwhile.ProcessInactive)
	wantStates := func(when string, want ...meanwhile.State) {
		t.Helper()
		equal(t, when, []meanwhile.State{w.byID("one")().State, w.byID("two")().State, w.byID("three")().State}, want)
	}

	var status struct{ PID int }
	must(t, json.Unmarshal([]byte(w.meanwhile("daemon", "status", "--json")), &status))
	if args := proc.Arguments(status.PID); !slices.Contains(args, "daemon") {
		t.Errorf("from outside, the daemon's pid is that of %q", args)
	}
	w.in(one, func() {
		if text := w.meanwhile("daemon", "status"); !strings.Contains(text, "in another PID namespace") {
			t.Errorf("from next door: %s", text)
		}
	})

	three.kill()
	w.wait("the daemon to go with its container", func() bool { return !w.daemon.Locked() })
	w.moveDaemon(two)
	w.wait("its agent to end", func() bool { return w.byID("three")().State.Ended() })
	wantStates("with the daemon in a new container", meanwhile.StateRunning, meanwhile.StateRunning, meanwhile.StateLost)
	w.moveDaemon(container{})
	wantStates("with the daemon outside", meanwhile.StateRunning, meanwhile.StateRunning, meanwhile.StateLost)
	one.kill()
	w.wait("the first to end", func() bool { return w.byID("one")().State.Ended() })
	wantStates("at the end", meanwhile.StateLost, meanwhile.StateRunning, meanwhile.StateLost)
}

func TestADaemonWithFewOpenFilesLosesNothing(t *testing.T) {
	t.Parallel()
	const sessions = 70
	w := newWorld(t, claude, nil)
	w.startDaemon("ulimit -n 64")
	// Each keeps a connection, beside that of its follower.
	const session = `echo "{\"session_id\":\"$0\",\"transcript_path\":\"$PWD/$0.jsonl\",\"hook_event_name\":\"SessionStart\"}" | CLAUDE_PID=$$ meanwhile hook claude
		exec meanwhile emit`
	var harnesses []*os.Process
	for i := range sessions {
		cmd := w.command("sh", "-c", session, fmt.Sprint("s", i))
		stdin, err := cmd.StdinPipe()
		must(t, err)
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		t.Cleanup(func() {
			stdin.Close()
			_ = cmd.Wait()
		})
		fmt.Fprintf(stdin, `{"agent":"e%d","kind":"start","pid":%d}`+"\n", i, cmd.Process.Pid)
		if reply, _ := bufio.NewReader(stdout).ReadString('\n'); reply != `{"directives":[]}`+"\n" {
			t.Fatalf("session %d got %s", i, reply)
		}
		harnesses = append(harnesses, cmd.Process)
	}
	ended := func() any {
		return len(slices.DeleteFunc(w.agents(), func(a meanwhile.Agent) bool { return !a.State.Ended() }))
	}
	must(t, harnesses[0].Kill())
	w.waitEqual("agents that ended with one process", ended, 2)
	equal(t, "agents", len(w.agents()), 2*sessions)
	log, _ := os.ReadFile(w.daemon.Home.LogFile())
	if strings.Count(string(log), "\n") != 1 {
		t.Errorf("the log is:\n%s", log)
	}
	if report, _ := w.command("meanwhile", "doctor", "claude").Output(); !strings.Contains(string(report), "ulimit -Hn") {
		t.Errorf("the doctor says:\n%s", report)
	}
}
