package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAnOverwriteThatRunsOutOfRoomLeavesTheFile(t *testing.T) {
	const room = 1 << 20 // also for the test binary's own logs
	path := filepath.Join(t.TempDir(), "settings.json")
	var limit syscall.Rlimit
	if err := errors.Join(os.WriteFile(path, []byte("mine"), 0o600), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	failure := overwrite(path, strings.Repeat("x", 2*room))
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); failure == nil || string(data) != "mine" {
		t.Errorf("got %v and %.20q", failure, data)
	}
}
