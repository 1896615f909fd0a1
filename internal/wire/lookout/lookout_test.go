//go:build unix

package lookout

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	start := time.Now()
	for poll := time.Tick(10 * time.Millisecond); !condition(); <-poll {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestALookoutTellsOfItsProcessAndNoOther(t *testing.T) {
	for name, want := range map[string]proc.Fate{"the process ends": proc.Gone, "the lookout is stopped": proc.Unknown} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("/bin/sh", "-c", "cat; exit")
			stdin, err := cmd.StdinPipe()
			must(t, err)
			must(t, cmd.Start())
			end := sync.OnceFunc(func() { stdin.Close(); _ = cmd.Wait() })
			defer end()
			h, id := home.Under(t.TempDir()), proc.IDOf(cmd.Process.Pid)
			must(t, home.WriteFile(h.SessionOf(id, lockFile), nil))
			if fate := Fate(h, id); fate != proc.Unknown {
				t.Errorf("while its lookout starts, it is %v", fate)
			}

			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			exited := make(chan error, 1)
			go func() { exited <- Run(ctx, h, id) }()
			eventually(t, "it is known to run", func() bool { return Fate(h, id) == proc.Running })
			eventually(t, "a sample has its child", func() bool { return len(Ask(h, id, Question{}).Descendants) == 1 })
			earlier, later := id, id
			earlier.Start--
			later.Start++
			if Fate(h, earlier) != proc.Gone || Fate(h, later) != proc.Unknown {
				t.Errorf("an earlier one with its pid is %v, and a later one %v", Fate(h, earlier), Fate(h, later))
			}

			if want == proc.Gone {
				end()
			} else {
				stop()
			}
			must(t, <-exited)
			if fate := Fate(h, id); fate != want {
				t.Errorf("afterwards it is %v", fate)
			}
		})
	}
}

// The program is missing, so each attempt to start it shows as an error.
func TestOneLookoutIsStartedAndOnlyIfWanted(t *testing.T) {
	h, id := home.Under(t.TempDir()), proc.IDOf(os.Getpid())
	wantAttempt := func(when string, want bool) {
		t.Helper()
		if err := Ensure(h, h.Path("missing"), id); (err != nil) != want {
			t.Errorf("%s: %v", when, err)
		}
	}
	wantAttempt("unasked", false)
	must(t, home.WriteFile(wantedFile(h), nil))
	wantAttempt("once asked", true)
	wantAttempt("while one starts", false)
	must(t, home.WriteFile(h.SessionOf(id, lockFile), []byte("1")))
	wantAttempt("after one has died", true)
}
