//go:build unix

package proc

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
	"github.com/meanwhile/meanwhile/internal/system/proc/portable"
)

type reader struct {
	start       func(pid int) (int64, error)
	identify    func(pid int) (string, int)
	arguments   func(pid int) []string
	descendants func(pid int) []Info
}

// forEachReader holds the portable code to the tests of this system's own.
func forEachReader(t *testing.T, test func(*testing.T, reader)) {
	process.EnableBootTimeCache(true) // on Linux it works out the boot's time anew, to a second
	t.Run("native", func(t *testing.T) { test(t, reader{started, Identify, Arguments, Descendants}) })
	t.Run("portable", func(t *testing.T) {
		test(t, reader{portable.Start, portable.Identify, portable.Arguments, portable.Descendants})
	})
}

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

type child struct {
	*exec.Cmd
	stdin io.Closer
	// said is the first line of its output.
	said string
}

// spawn returns once the command has written a line. Its process group ends with the test.
func spawn(t *testing.T, args ...string) child {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		}
	})
	said, _ := bufio.NewReader(stdout).ReadString('\n')
	return child{cmd, stdin, said}
}

func TestAProcessIsGoneOnceItExitsWaitedForOrNot(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		c := spawn(t, "/bin/sh", "-c", "echo; read line")
		pid := c.Process.Pid
		start, err := r.start(pid)
		if again, _ := r.start(pid); err != nil || start == 0 || again != start {
			t.Errorf("its start is %d and then %d (%v)", start, again, err)
		}
		if program, parent := r.identify(pid); program == "" || parent != os.Getpid() {
			t.Errorf("it is %q, a child of %d", program, parent)
		}
		if args := r.arguments(pid); !slices.Equal(args, c.Args) {
			t.Errorf("its arguments are %q", args)
		}
		if found := r.descendants(os.Getpid()); len(found) != 1 || found[0].PID != pid || found[0].Unread || time.Since(found[0].Born).Abs() > time.Minute {
			t.Errorf("the descendants are %+v", found)
		}

		c.stdin.Close()
		gone := func() bool { _, err := r.start(pid); return errors.Is(err, info.ErrGone) }
		eventually(t, "the zombie is gone", gone)
		if found := r.descendants(os.Getpid()); len(found) != 0 {
			t.Errorf("the descendants are %+v", found)
		}
		_ = c.Wait()
		if !gone() {
			t.Error("it is back after it was waited for")
		}
	})
}

func TestTheWorkOfAGrandchildIsCounted(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		spawn(t, "/bin/sh", "-c", "yes >/dev/null & echo; wait")
		eventually(t, "its work shows", func() bool {
			found := r.descendants(os.Getpid())
			if len(found) != 1 || len(found[0].Children) != 1 {
				return false
			}
			yes := found[0].Children[0]
			return yes.Name == "yes" && yes.CPU > 0 && (yes.IO > 1<<20 || yes.DiskOnly)
		})
	})
}

func TestAProcessThatCannotBeReadIsNotGone(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		pid := spawn(t, "/bin/sh", "-c", "echo; read line").Process.Pid
		id := IDOf(pid)
		var limit syscall.Rlimit
		must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
		_, err := r.start(pid)
		alive := Alive(pid, id.Start)
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
		if errors.Is(err, info.ErrGone) || !alive {
			t.Errorf("with no file to open it gave %v, and alive is %v", err, alive)
		}
	})
}

func TestAFileInheritedPastTheLimitStaysWithThisProcess(t *testing.T) {
	const high = 200
	must(t, unix.Dup2(0, high))
	defer unix.Close(high)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	exited, err := Detach("/bin/sh", []string{"-c", "test ! -e /dev/fd/200"}, nil)
	must(t, err)
	must(t, <-exited)
	must(t, exec.Command("/bin/sh", "-c", "test -e /dev/fd/200").Run())
}

func TestAPIDMeansNothingWithoutItsStart(t *testing.T) {
	id := IDOf(os.Getpid())
	if found, fate := Find(id); found != id || fate != Running {
		t.Errorf("this process is %+v, %v", found, fate)
	}
	if Alive(id.PID, id.Start+1) {
		t.Error("a process is taken for another with its number")
	}
	if _, fate := Find(ID{PID: id.PID, Start: id.Start, Space: firstNamespace + "-0ther"}); fate != Gone {
		t.Errorf("one of an earlier boot, with the same pid and start, is %v", fate)
	}
}

func TestOnlyTheFirstNamespaceHasPlainNames(t *testing.T) {
	for want, id := range map[string]ID{
		"7":                     {PID: 7, Space: firstNamespace + "-1a2b3c4d"},
		"8":                     {PID: 8},
		"0":                     {Space: "4026532200-1a2b3c4d"},
		"7-4026532200-1a2b3c4d": {PID: 7, Space: "4026532200-1a2b3c4d"},
	} {
		if back := Named(id.Name()); id.Name() != want || back.PID != id.PID || back.Name() != want {
			t.Errorf("%+v is named %s, which reads as %+v", id, id.Name(), back)
		}
	}
}
