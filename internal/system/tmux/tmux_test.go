package tmux

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// A client hands its stdout to the server, so one that is stuck holds the pipe after the client is killed.
func TestAStuckServerDoesNotOutlastTheDeadline(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tmux"), []byte("#!/bin/sh\nsleep 8 &\nwait\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	began := time.Now()
	_, err := Panes(ctx, filepath.Join(dir, "socket"))
	if took := time.Since(began); err == nil || took > 5*time.Second {
		t.Errorf("Panes returned %v after %s", err, took)
	}
}
