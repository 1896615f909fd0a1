//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

const (
	idleSessions = 50
	endedAgents  = 1000
	// eventGap is longer than any viewer's pace, so that each event is drawn by itself.
	eventGap    = 120 * time.Millisecond
	pacedEvents = 100
	maxSlowdown = 1.5
)

// scene is a daemon with one agent at work, and the processes that follow it.
type scene struct {
	*instance
	agent *agent
	pids  []int
	stops []func()
	cpu   time.Duration // of them all, for each event
}

func (b *bench) newScene() *scene {
	s := &scene{instance: b.newInstance()}
	s.startDaemon()
	s.pids, s.agent = []int{s.daemon.Process.Pid}, newSession(-1, s.project)[0]
	s.send(s.agent.next(time.Now()))
	return s
}

// followers compares what an event costs with and without bystanders. The
// scenes take their events in turn, so that all meet the same conditions.
func (b *bench) followers() {
	alone, beside, watched, withEnded := b.newScene(), b.newScene(), b.newScene(), b.newScene()
	scenes := []*scene{alone, beside, watched, withEnded}
	defer func() {
		for _, s := range scenes {
			for _, stop := range s.stops {
				stop()
			}
		}
	}()
	alone.bridge(alone.agent.who.Agent)
	beside.bridge(beside.agent.who.Agent)
	for n := range idleSessions {
		start := newSession(n, beside.project)[0].next(time.Now())
		beside.send(start, event.New(start.Agent, meanwhile.KindIdle))
		beside.bridge(start.Agent)
	}
	for _, a := range withEnded.startAgents(endedAgents, 3) {
		withEnded.send(event.New(a.who.Agent, meanwhile.KindEnd)) // a moment ago, so all are still listed
	}
	watched.watch()
	withEnded.watch()
	time.Sleep(12 * time.Second) // for the work that follows a start

	total := func(s *scene) (cpu time.Duration) {
		for _, pid := range s.pids {
			cpu += cpuOf(pid)
		}
		return cpu
	}
	for _, s := range scenes {
		s.cpu = -total(s)
	}
	for range pacedEvents {
		for _, s := range scenes {
			s.send(s.agent.next(time.Now()))
			time.Sleep(eventGap / time.Duration(len(scenes)))
		}
	}
	for _, s := range scenes {
		s.cpu = (s.cpu + total(s)) / pacedEvents
		s.wantNoFailure()
	}
	compare := func(what string, s, base *scene) {
		ratio := float64(s.cpu) / float64(base.cpu)
		report(what, fmt.Sprintf("%s of CPU, %.1f × the %s without them", ms(s.cpu), ratio, ms(base.cpu)), fmt.Sprint(maxSlowdown, " ×"), ratio <= maxSlowdown)
	}
	compare("An event beside 50 idle sessions", beside, alone)
	compare("An event under `watch`, with 1,000 ended agents", withEnded, watched)
}

// bridge follows a session as Claude Code's mod has it do, and returns once it has drawn.
func (s *scene) bridge(session string) {
	cmd := exec.Command(s.program, "bridge", "claude")
	cmd.Dir, cmd.Env, cmd.Stderr = s.project, s.environ, os.Stderr
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	s.pids, s.stops = append(s.pids, cmd.Process.Pid), append(s.stops, func() { stdin.Close(); _ = cmd.Wait() })
	must(fmt.Fprintf(stdin, `{"event":{"type":"session","session_id":%q,"interactive":true,"draws":true},"columns":100,"rowed":[]}`+"\n", session))
	must(stdout.Read(make([]byte, 1)))
	go func() { _, _ = io.Copy(io.Discard, stdout) }() // it ends with the bridge
}

// watch runs the dashboard in a tmux server of its own, and returns once it has drawn.
func (s *scene) watch() {
	tmux := func(args ...string) string {
		cmd := exec.Command("tmux", append([]string{"-f", "/dev/null", "-S", s.Home.Path("tmux")}, args...)...)
		cmd.Dir, cmd.Env = s.project, s.environ
		return strings.TrimSpace(string(must(cmd.Output())))
	}
	pid := tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "120", "-y", "40", s.program, "watch")
	s.pids, s.stops = append(s.pids, must(strconv.Atoi(pid))), append(s.stops, func() { tmux("kill-server") })
	for start := time.Now(); !strings.Contains(tmux("capture-pane", "-p"), "1 working"); time.Sleep(eventGap) {
		if time.Since(start) > time.Minute {
			panic("watch shows no agent")
		}
	}
}
