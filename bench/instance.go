//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// instance is a home, a project and a daemon that nothing else shares.
type instance struct {
	wire.Client
	program, project string
	environ          []string
	daemon           *exec.Cmd
}

func (b *bench) newInstance() *instance {
	dir := must(os.MkdirTemp(b.dir, ""))
	in := &instance{Client: wire.Client{Home: home.Under(dir)}, program: filepath.Join(b.dir, "meanwhile"), project: filepath.Join(dir, "project")}
	check(home.MakeDir(filepath.Join(in.project, ".git")))
	check(home.WriteFile(in.Home.ConfigFile, []byte("[checkins]\nafter = \"3m\"\n")))
	in.environ = append([]string{"HOME=" + dir, "LANG=C.UTF-8", fmt.Sprint("CLAUDE_PID=", os.Getpid())}, in.Home.Environ...)
	// As many variables as a login shell has, since their values are scrubbed.
	for i := range 50 {
		in.environ = append(in.environ, fmt.Sprintf("VARIABLE_%d=some-value-of-usual-length-%d", i, i))
	}
	b.instances = append(b.instances, in)
	return in
}

// startDaemon returns how long the daemon took to give its first snapshot.
func (in *instance) startDaemon() time.Duration {
	in.daemon = exec.Command(in.program, "daemon", "run")
	in.daemon.Env, in.daemon.Stderr = in.environ, os.Stderr
	start := time.Now()
	check(in.daemon.Start())
	for poll := time.Tick(time.Millisecond); ; <-poll {
		_, err := in.Snapshot(context.Background(), wire.Query{})
		if !errors.Is(err, wire.ErrNotRunning) || time.Since(start) > time.Minute {
			check(err)
			return time.Since(start)
		}
	}
}

func (in *instance) stopDaemon() {
	if in.daemon != nil {
		_ = in.daemon.Process.Signal(syscall.SIGTERM)
		_ = in.daemon.Wait()
		in.daemon = nil
	}
}

func (b *bench) stopDaemons() {
	for _, in := range b.instances {
		in.stopDaemon()
	}
}

func (in *instance) send(events ...event.Event) {
	for _, reply := range must(in.Send(context.Background(), events)) {
		if reply.Error != "" {
			panic(reply.Error)
		}
	}
}

// wantNoFailure keeps a hook that gave up early from passing for a cheap one.
func (in *instance) wantNoFailure() {
	if log, err := os.ReadFile(in.Home.LogFile()); err == nil {
		panic("something failed; is the machine busy?\n" + string(log))
	}
}

// cost is what one whole process took.
type cost struct {
	cpu, wall time.Duration
	peak      int64 // resident bytes
	output    string
}

// run feeds stdin through a pipe, as a harness does.
func (in *instance) run(stdin io.Reader, program string, args ...string) cost {
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = in.project, in.environ, stdin, &output, os.Stderr
	start := time.Now()
	check(cmd.Run())
	s := cmd.ProcessState
	return cost{s.UserTime() + s.SystemTime(), time.Since(start), s.SysUsage().(*syscall.Rusage).Maxrss << 10, output.String()}
}

// cpuOf reads a running process's CPU clock, which is finer than /proc's ticks.
func cpuOf(pid int) time.Duration {
	const scheduledTime = 2 // as clock_getcpuclockid(3) builds the id
	var t unix.Timespec
	check(unix.ClockGettime(int32(^pid<<3|scheduledTime), &t))
	return time.Duration(t.Nano())
}

// peakOf returns the most memory that a running process has had resident.
func peakOf(pid int) int64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	return must(strconv.ParseInt(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 10, 64)) << 10
}
