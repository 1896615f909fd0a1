//go:build unix

package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// runDaemonAs runs a daemon that passes for another release, and returns a
// channel that is closed on its exit.
func (in *instance) runDaemonAs(release string) <-chan struct{} {
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	ready, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		if err := daemon.Run(ctx, daemon.Options{Home: in.home, IdleExit: time.Hour, Release: release, Ready: func() { close(ready) }}); err != nil {
			in.Error(err)
			close(ready)
		}
	}()
	in.Cleanup(func() { cancel(); <-exited })
	<-ready
	return exited
}

func (in *instance) daemonRelease() string {
	status, _ := wire.Client{Home: in.home}.Status(in.Context())
	return status.Release
}

func TestANewerDaemonServesOnAndTheDoctorNamesIt(t *testing.T) {
	in := newInstance(t)
	in.runDaemonAs("999.0.0")
	out := in.hook("kid", "SubagentStart")
	if agents := in.agents(); out != "" || len(agents) != 1 || in.daemonRelease() != "999.0.0" {
		t.Errorf("the hook printed %q, and left %v with release %q", out, agents, in.daemonRelease())
	}
	if report, _ := in.command("", "doctor").Output(); !strings.Contains(string(report), "newer release 999.0.0") {
		t.Errorf("the doctor says:\n%s", report)
	}
}
