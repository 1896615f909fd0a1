//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	pastEvents     = 1_000_000
	eventsPerAgent = 200
	weekSessions   = pastEvents / eventsPerAgent / sessionSize

	day  = 24 * time.Hour
	week = 7 * day
	// With these, history is just inside what is kept by default, so that nothing is pruned.
	earlierDays = 23
	margin      = time.Hour
)

func (b *bench) history() {
	in := b.newInstance()
	in.writeHistory()
	var starts []time.Duration
	for range 9 {
		in.stopDaemon()
		starts = append(starts, in.startDaemon())
	}
	if stats := must(in.Stats(context.Background())); len(stats.Groups) == 0 {
		panic("the history is empty")
	}
	took, size := percentile(starts, 50), must(os.Stat(in.Home.Journal())).Size()
	report("Start-up with a million events of history", fmt.Sprintf("%s; the journal is %d MiB", ms(took), size/mib), "500 ms", took < 500*time.Millisecond)
	in.recap()
	s := in.newSession(20 << 10)
	b.compare(s, s.rowSubjects(", 30 days of history"))
}

// recap times the command against a daemon that has just started, and so has read nothing yet.
func (in *instance) recap() {
	var walls, cpus []time.Duration
	var daemonPeak, commandPeak int64
	for range 5 {
		in.stopDaemon()
		in.startDaemon()
		pid := in.daemon.Process.Pid
		before := cpuOf(pid)
		c, peak := in.runAlone("recap", "--since", "7d")
		if n := strings.Count(c.output, "\n\n") + 1; n != weekSessions {
			panic(fmt.Sprintf("the recap has %d sessions", n))
		}
		walls, cpus = append(walls, c.wall), append(cpus, cpuOf(pid)-before+c.cpu)
		daemonPeak, commandPeak = max(daemonPeak, peakOf(pid)), max(commandPeak, peak)
	}
	wall := percentile(walls, 50)
	report("`recap --since 7d` over a million events",
		fmt.Sprintf("%s, with %s of CPU; the daemon %d MiB, the command %d MiB", ms(wall), ms(percentile(cpus, 50)), daemonPeak/mib, commandPeak/mib),
		"1 s, 60 MiB", wall < time.Second && max(daemonPeak, commandPeak) < 60*mib)
}

// runAlone runs a command that prints more than a pipe holds, and returns its own peak
// memory as it waits to print the rest. Its rusage would begin at the benchmark's peak.
func (in *instance) runAlone(args ...string) (c cost, peak int64) {
	cmd := exec.Command(in.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = in.project, in.environ, os.Stderr
	stdout := bufio.NewReader(must(cmd.StdoutPipe()))
	start := time.Now()
	check(cmd.Start())
	must(stdout.Peek(1))
	peak = peakOf(cmd.Process.Pid)
	output := must(io.ReadAll(stdout))
	check(cmd.Wait())
	return cost{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(start), output: string(output)}, peak
}

// writeHistory runs the daemon's own engine and journal on a clock of ours:
// a session a day, and then the million events in the last week.
func (in *instance) writeHistory() {
	check(home.MakeDir(in.Home.State))
	journal := must(store.Open(in.Home.Journal()))
	defer journal.Close()
	now := core.Stamp{Wall: time.Now().Add(margin - (earlierDays*day + week))}
	e := engine.New(engine.Options{Machine: core.New(now, "bench", "", core.Header{}, nil), Now: func() core.Stamp { return now }, Journal: journal})
	for n := range earlierDays + weekSessions {
		began, agents := now.Wall, newSession(n, in.project)
		for round := range eventsPerAgent {
			// Commands take seconds, and reads and edits do not.
			step := 100 * time.Millisecond
			if round%(3*eventsPerCall) == 2 || round%eventsPerCall == 0 {
				step = 4 * time.Second
			}
			now.Wall, now.Awake = now.Wall.Add(step), now.Awake+step
			var events []event.Event
			for _, a := range agents {
				next := a.next(now.Wall)
				switch {
				case round == eventsPerAgent-1:
					next.Kind = meanwhile.KindEnd
				case round%(20*eventsPerCall) == 0 && round > 0:
					next.Kind, next.Current, next.Next = meanwhile.KindReport, fmt.Sprintf("Reading part%d.go", round), "Run the tests of the loader"
					next.Found = fmt.Sprintf("The project's file overrides the environment in part%d.go", round)
				}
				events = append(events, next)
			}
			must(e.Handle(events))
		}
		check(journal.Fold())
		now.Wall = began.Add((week - margin) / weekSessions)
		if n < earlierDays {
			now.Wall = began.Add(day)
		}
	}
}
