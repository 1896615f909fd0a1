//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	loadRate   = 5000 // events a second
	loadLength = 20 * time.Second
	// senders bounds the requests in flight. One that has to wait for a
	// sender is timed from when it was due, like any other.
	senders = 64
	// warmCalls fills what an agent remembers of its calls.
	warmCalls   = 35
	quietLength = 30 * time.Second
)

type loadResult struct {
	rate     float64
	p50, p99 time.Duration
	cpu      time.Duration // for each event
	peak     int64
}

func (r loadResult) String() string {
	return fmt.Sprintf("%.0f events a second; reply p50 %s, p99 %s; %d µs of CPU each; %d MiB", r.rate, ms(r.p50), ms(r.p99), r.cpu.Microseconds(), r.peak/mib)
}

func (b *bench) load() {
	few := b.newInstance().load(1000)
	report("The daemon, 1,000 live agents", few.String(), "5,000 a second, p99 20 ms, 100 MiB",
		few.rate > 0.995*loadRate && few.p99 < 20*time.Millisecond && few.peak < 100*mib)
	many := b.newInstance().load(10_000)
	ratio := float64(many.cpu) / float64(few.cpu)
	report("The daemon, 10,000 live agents", fmt.Sprintf("%v; %.1f × the CPU for each event", many, ratio), "2 ×", ratio <= 2)
}

// load sends events on a fixed schedule, whether or not the daemon keeps up,
// one to a request, over kept connections as `emit` does.
func (in *instance) load(count int) loadResult {
	in.startDaemon()
	defer in.stopDaemon()
	agents := in.startAgents(count, eventsPerCall*warmCalls)
	// Encoded beforehand, to leave the daemon as much of the machine as can be.
	events := make([][]byte, int(loadLength.Seconds())*loadRate)
	for i := range events {
		const stride = 7919 // a prime, so that every agent gets its turn and neighbours do not follow each other
		body := must(json.Marshal(agents[i*stride%count].next(time.Now())))
		events[i] = fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: meanwhile\r\nContent-Length: %d\r\n\r\n%s", wire.Events, len(body), body)
	}

	replies, queue := make([]time.Duration, len(events)), make(chan int, len(events))
	pid := in.daemon.Process.Pid
	start, cpu := time.Now(), cpuOf(pid)
	due := func(i int) time.Time { return start.Add(time.Duration(i) * time.Second / loadRate) }
	var wg sync.WaitGroup
	for range senders {
		wg.Go(func() {
			conn := must(net.Dial("unix", must(in.Home.Socket())))
			defer conn.Close()
			answer := make([]byte, 4096)
			for i := range queue {
				must(conn.Write(events[i]))
				if got := answer[:must(conn.Read(answer))]; !bytes.HasSuffix(got, []byte("]}\n")) {
					panic(string(got))
				}
				replies[i] = time.Since(due(i))
			}
		})
	}
	for i := range events {
		time.Sleep(time.Until(due(i)))
		queue <- i
	}
	close(queue)
	wg.Wait()
	in.wantNoFailure()
	return loadResult{
		rate: float64(len(events)) / time.Since(start).Seconds(), p50: percentile(replies, 50), p99: percentile(replies, 99),
		cpu: (cpuOf(pid) - cpu) / time.Duration(len(events)), peak: peakOf(pid),
	}
}

// quiet measures agents that wait for their models, and then agents in long
// calls, whose processes the daemon samples.
func (b *bench) quiet() {
	in := b.newInstance()
	in.startDaemon()
	in.startAgents(10, 3)
	in.reportQuiet("The daemon, 10 quiet agents", 0.2)

	in = b.newInstance()
	in.startDaemon()
	// Each call is a shell and a child that waits on a connection, the dearest cause to read.
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	const script = `for i in 0 1 2 3 4 5 6 7 8 9; do CALL=$i bash -c "cat </dev/tcp/$0; true" & done 2>/dev/null; wait`
	harness := exec.Command("sh", "-c", script, strings.Replace(server.Addr().String(), ":", "/", 1))
	check(harness.Start())
	for i, a := range newSession(0, in.project) {
		a.who.PID, a.who.PIDStart, a.who.Policy = harness.Process.Pid, 0, &meanwhile.Policy{LongToolMs: 1000}
		a.who.Tie = &event.Tie{Shape: event.Shape{Variable: "CALL"}, Marks: event.NewMarks(in.Home.Digester(), strconv.Itoa(i), "", nil)}
		in.send(a.next(time.Now()), a.next(time.Now()))
	}
	in.reportQuiet("The daemon, 10 agents in long calls", 0.5)
	agents := must(in.Snapshot(context.Background(), wire.Query{})).Agents
	server.Close() // which resets the connections
	check(harness.Wait())
	if len(agents) == 0 || slices.ContainsFunc(agents, func(a meanwhile.Agent) bool {
		return len(a.Signals) == 0 || a.Signals[0].Cause != meanwhile.CauseNetwork
	}) {
		panic("not every call was read")
	}
}

func (in *instance) reportQuiet(what string, target float64) {
	defer in.wantNoFailure()
	time.Sleep(5 * time.Second) // for the work that follows a start
	pid := in.daemon.Process.Pid
	before := cpuOf(pid)
	time.Sleep(quietLength)
	share, peak := 100*float64(cpuOf(pid)-before)/float64(quietLength), peakOf(pid)
	report(what, fmt.Sprintf("%d MiB, %.2f%% of a core", peak/mib, share), fmt.Sprintf("30 MiB, %.1f%%", target), peak < 30*mib && share < target)
}
