package proc

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func awaitWait(t *testing.T, pid int, want Wait) {
	t.Helper()
	eventually(t, fmt.Sprintf("it waits on %+v", want), func() bool { return new(Waits).Of(pid) == want })
}

func TestWhatAProcessWaitsOn(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	connect := "exec 3<>/dev/tcp/" + strings.Replace(server.Addr().String(), ":", "/", 1)
	for name, c := range map[string]struct {
		script string
		want   WaitKind
	}{
		"a timer":                  {"echo; exec sleep 1000", Sleep},
		"a pipe":                   {"echo; exec cat", Relative},
		"a child":                  {"echo; sleep 1000; true", Relative},
		"a blocking read of TCP":   {connect + "; echo; read -u 3", Network},
		"the same, with a timeout": {connect + "; echo; read -t 1000 -u 3", Network},
	} {
		t.Run(name, func(t *testing.T) {
			awaitWait(t, spawn(t, "bash", "-c", c.script).Process.Pid, Wait{On: c.want})
		})
	}
}

func TestAReadOfStdinIsAWaitForInput(t *testing.T) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer unix.Close(pair[1])
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer master.Close()
	must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)

	for name, stdin := range map[string]*os.File{"a socket": os.NewFile(uintptr(pair[0]), "socket"), "a terminal": terminal} {
		t.Run(name, func(t *testing.T) {
			defer stdin.Close()
			cmd := exec.Command("sh", "-c", "read answer")
			cmd.Stdin = stdin
			must(t, cmd.Start())
			t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
			awaitWait(t, cmd.Process.Pid, Wait{On: Input})
		})
	}
}

func TestAServerWaitsOnItsPort(t *testing.T) {
	const variable = "PROC_TEST_SERVES"
	if os.Getenv(variable) != "" {
		server, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		fmt.Println(server.Addr().(*net.TCPAddr).Port)
		_, err = server.Accept()
		t.Fatal("the wait ended: ", err)
	}
	server := spawn(t, "env", variable+"=1", os.Args[0], "-test.run=^"+t.Name()+"$")
	port, err := strconv.Atoi(strings.TrimSpace(server.said))
	must(t, err)
	awaitWait(t, server.Process.Pid, Wait{On: Listening, Port: port})
}

func TestAWaitForALockNamesItsHolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "lock")
	holder := spawn(t, "flock", file, "sh", "-c", "echo; exec cat")
	waiter := spawn(t, "sh", "-c", `echo; exec flock "$0" true`, file)
	awaitWait(t, waiter.Process.Pid, Wait{On: Lock, Holder: holder.Process.Pid})
}

func TestOnlyTheProcessWithTheStartIsEnded(t *testing.T) {
	id := IDOf(spawn(t, "sh", "-c", "echo; exec sleep 1000").Process.Pid)
	must(t, End(id.PID, id.Start+1, true))
	if End(id.PID, 0, true) == nil {
		t.Error("a pid with no start was accepted")
	}
	awaitWait(t, id.PID, Wait{On: Sleep})
	must(t, End(id.PID, id.Start, false))
	eventually(t, "it has gone", func() bool { return !Alive(id.PID, id.Start) })
}
