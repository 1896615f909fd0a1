//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/store"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	threadCalls = 100_000
	// failEvery breaks up the routine, so that `show` has more than a line to print.
	failEvery = 20

	threadMemory = 60 * mib
	firstScreen  = 200 * time.Millisecond
	screenLines  = 40
	// screenLimit ends the wait for a screen that never comes.
	screenLimit = 20 * time.Second
)

func (b *bench) thread() {
	in := b.newInstance()
	id := in.writeThread()
	in.startDaemon()
	in.showThread(id)
	in.showThread(id, "--json")
	in.watchThread()
	in.serveThread(id)

	start := time.Now()
	in.drainThread(id)
	took, peak := time.Since(start), peakOf(in.daemon.Process.Pid)
	report("The daemon, after those and one request for the whole thread", fmt.Sprintf("%d MiB; %s for that request", peak/mib, ms(took)), "60 MiB", peak <= threadMemory)

	in.send(event.New(id, meanwhile.KindEnd))
	took, peak = in.run(nil, in.program, "forget", id).wall, peakOf(in.daemon.Process.Pid)
	report("The daemon, after it has forgotten the thread", fmt.Sprintf("%d MiB; %s", peak/mib, ms(took)), "60 MiB", peak <= threadMemory)
	in.wantNoFailure()
}

// aboutCall differs for every call, which is the worst case for time by call.
func aboutCall(n int) string { return fmt.Sprintf("Check part-%d of the settings loader", n) }

// writeThread leaves one live agent with threadCalls calls, a second apart.
func (in *instance) writeThread() (id string) {
	check(home.MakeDir(in.Home.State))
	journal := must(store.Open(in.Home.Journal()))
	defer journal.Close()
	now := core.Stamp{Wall: time.Now().Add(-threadCalls * time.Second)}
	e := engine.New(engine.Options{Machine: core.New(now, "bench", "", core.Header{}, nil), Now: func() core.Stamp { return now }, Journal: journal})
	a := newSession(0, in.project)[0]
	must(e.Handle([]event.Event{a.next(now.Wall)}))
	start, end := a.next(now.Wall), a.next(now.Wall)
	for n := range threadCalls {
		now.Wall, now.Awake = now.Wall.Add(time.Second), now.Awake+time.Second
		call := []event.Event{start, end}
		for i := range call {
			call[i].At, call[i].Call, call[i].Digest, call[i].EventID = now.Wall, fmt.Sprint(n), fmt.Sprint(n, i), fmt.Sprint(n, i)
		}
		call[0].About, call[1].Failed = aboutCall(n), n%failEvery == failEvery-1
		must(e.Handle(call))
		if n%1000 == 0 {
			check(journal.Fold())
		}
	}
	return a.who.Agent
}

func reportViewer(what string, first time.Duration, peak int64, more string) {
	report(what+", 100,000 calls", fmt.Sprintf("first screen in %s; %d MiB; %s", ms(first), peak/mib, more), "200 ms, 60 MiB", first <= firstScreen && peak <= threadMemory)
}

func (in *instance) viewer(args ...string) *exec.Cmd {
	cmd := exec.Command(in.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = in.project, append(in.environ, "TERM=xterm-256color"), os.Stderr
	return cmd
}

func endViewer(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
}

// showThread reads the peak as it goes, since that of a process that has ended starts at its parent's.
func (in *instance) showThread(id string, flags ...string) {
	cmd := in.viewer(append([]string{"show", id}, flags...)...)
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	start := time.Now()
	check(cmd.Start())
	peak := followPeak(cmd.Process.Pid)
	var first time.Duration
	last, whole := []byte(aboutCall(threadCalls-1)), false
	for n := 1; lines.Scan(); n++ {
		if n == screenLines {
			first = time.Since(start)
		}
		whole = whole || bytes.Contains(lines.Bytes(), last)
	}
	took, most := time.Since(start), <-peak
	check(cmd.Wait())
	if !whole {
		panic("show left out the last call")
	}
	reportViewer("`"+strings.Join(append([]string{"show"}, flags...), " ")+"`", first, most, "all of it in "+ms(took))
}

// followPeak delivers the last peak that a process had before it ended.
func followPeak(pid int) <-chan int64 {
	result := make(chan int64, 1)
	go func() {
		var kib int64
		for poll := time.Tick(2 * time.Millisecond); ; <-poll {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			_, rest, alive := bytes.Cut(status, []byte("VmHWM:"))
			if !alive {
				result <- kib << 10
				return
			}
			must(fmt.Sscan(string(rest), &kib))
		}
	}()
	return result
}

// watchThread opens the thread, goes to its start, and pages on for longer than watch holds.
func (in *instance) watchThread() {
	master, terminal := openScreen()
	defer master.Close()
	cmd := in.viewer("watch")
	cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = terminal, terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	terminal.Close()
	defer endViewer(cmd)
	press := func(keys, until string) time.Duration {
		start := time.Now()
		check(master.SetDeadline(start.Add(screenLimit)))
		for seen, piece := "", make([]byte, 1<<16); !strings.Contains(seen, until); keys = "" {
			must(master.WriteString(keys))
			seen = seen[max(0, len(seen)-len(until)):] + string(piece[:must(master.Read(piece))])
		}
		return time.Since(start)
	}
	press("", "precedence")
	first := press("\r", fmt.Sprint("part-", threadCalls-1))
	oldest := press("g", "started")
	const pagesDown = 3000
	for range pagesDown / 100 {
		press(strings.Repeat(" ", 100)+"?", "Marks")
		press("?", "Check")
	}
	reportViewer("`watch`", first, peakOf(cmd.Process.Pid), "the oldest screen in "+ms(oldest))
}

func openScreen() (master, terminal *os.File) {
	fd := must(unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: screenLines, Col: 120}))
	name := fmt.Sprint("/dev/pts/", must(unix.IoctlGetInt(fd, unix.TIOCGPTN)))
	return os.NewFile(uintptr(fd), "ptmx"), must(os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0))
}

// serveThread asks as the page does for an open agent: the latest entries, and then all before them for its lane.
func (in *instance) serveThread(id string) {
	cmd := in.viewer("web")
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	defer endViewer(cmd)
	route := strings.Replace(strings.TrimSpace(must(out.ReadString('\n'))), "?token=", "", 1) + "/thread?agent=" + id
	var first time.Duration
	start, entries := time.Now(), 0
	for before, earlier := int64(0), true; earlier; {
		var page struct {
			Entries []struct{ Seq int64 }
			Earlier bool
		}
		answer := must(http.Get(fmt.Sprint(route, "&before=", before)))
		check(json.NewDecoder(answer.Body).Decode(&page))
		answer.Body.Close()
		if before == 0 {
			first = time.Since(start)
		}
		before, earlier, entries = page.Entries[0].Seq, page.Earlier, entries+len(page.Entries)
	}
	reportViewer("`web`, without the browser", first, peakOf(cmd.Process.Pid), fmt.Sprintf("all %d entries in %s", entries, ms(time.Since(start))))
}

// drainThread asks for everything at once, as a caller written for 0.1.0 does.
func (in *instance) drainThread(id string) {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", must(in.Home.Socket()))
	}}
	defer transport.CloseIdleConnections()
	answer := must((&http.Client{Transport: transport}).Get("http://meanwhile" + wire.Thread + "?after=0&agent=" + id))
	defer answer.Body.Close()
	if must(io.Copy(io.Discard, answer.Body)) < threadCalls*int64(len(aboutCall(0))) {
		panic("the thread is not whole")
	}
}
