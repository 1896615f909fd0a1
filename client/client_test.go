package client_test

import (
	"context"
	"log"
	"os"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/client"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/home"
	"github.com/meanwhile/meanwhile/internal/spool"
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

	ctx, cancel := context.WithCancel(context.Background())
	ready, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		if err := daemon.Run(ctx, daemon.Options{Home: home.Under(dir), IdleExit: time.Hour, Ready: func() { close(ready) }}); err != nil {
			log.Fatal(err)
		}
	}()
	<-ready
	m.Run()
	cancel()
	<-exited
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
