package client_test

import (
	"context"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/client"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// TestMain gives the example a throwaway instance, and no program to start.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "client")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	os.Clearenv()
	os.Setenv("MEANWHILE_HOME", dir)
	os.Setenv("TMPDIR", dir)
	defer serve(dir)()
	m.Run()
}

func serve(dir string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ready, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		if err := daemon.Run(ctx, daemon.Options{Home: home.Under(dir), IdleExit: time.Hour, Ready: func() { close(ready) }}); err != nil {
			log.Fatal(err)
		}
	}()
	<-ready
	return func() {
		cancel()
		<-exited
	}
}

func TestWithoutADaemonAnEventIsSpooled(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MEANWHILE_HOME", dir)
	c, err := client.New()
	if err != nil {
		t.Fatal(err)
	}
	directives, err := c.Send(t.Context(), meanwhile.Event{Agent: "a", Kind: meanwhile.KindBoundary})
	if n := spool.Len(home.Under(dir).Spool()); err == nil || len(directives) > 0 || n != 1 {
		t.Errorf("got %v, %v and %d spooled files", directives, err, n)
	}
}

func TestACommandReachesTheAgentThatItNames(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MEANWHILE_HOME", dir)
	defer serve(dir)()
	c, err := client.New()
	if err != nil {
		t.Fatal(err)
	}
	send := func(kind meanwhile.Kind) []meanwhile.Directive {
		directives, err := c.Send(t.Context(), meanwhile.Event{Agent: "steered", Kind: kind, Parent: "nobody", Name: "writer"})
		if err != nil {
			t.Fatal(err)
		}
		return directives
	}
	send(meanwhile.KindStart)
	if err := c.Command(t.Context(), "writer", meanwhile.CommandSteer, "Only fix the typo."); err != nil {
		t.Fatal(err)
	}
	if got := send(meanwhile.KindBoundary); len(got) != 1 || !strings.Contains(got[0].Text, "Only fix the typo.") {
		t.Errorf("the boundary brought %v", got)
	}
}

func TestAClientOutlivesItsDaemon(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MEANWHILE_HOME", dir)
	c, err := client.New()
	if err != nil {
		t.Fatal(err)
	}
	for round := range 3 {
		stop := serve(dir)
		for range 2 {
			if _, err := c.Send(t.Context(), meanwhile.Event{Agent: "a", Kind: meanwhile.KindBoundary}); err != nil {
				t.Errorf("daemon %d: %v", round, err)
			}
		}
		stop()
	}
}

func TestAChildHasThePolicyThatItsParentWasGiven(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MEANWHILE_HOME", dir)
	defer serve(dir)()
	c, err := client.New()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []meanwhile.Event{
		{Agent: "quiet", Kind: meanwhile.KindStart, Policy: &meanwhile.Policy{CheckinsOff: true}},
		{Agent: "heir", Kind: meanwhile.KindStart, Parent: "quiet"},
		{Agent: "late heir", Kind: meanwhile.KindThinking, Parent: "heir"},
		{Agent: "rebel", Kind: meanwhile.KindStart, Parent: "quiet", Policy: &meanwhile.Policy{}},
	} {
		if _, err := c.Send(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	for agent, asked := range map[string]bool{"heir": false, "late heir": false, "rebel": true} {
		if err := c.Command(t.Context(), agent, meanwhile.CommandAsk, ""); (err == nil) != asked {
			t.Errorf("asking %s: %v", agent, err)
		}
	}
}
