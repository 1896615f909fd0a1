package proc

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const partVariable = "PROC_TEST_ASKS"

type question struct {
	About  ID
	Socket string
}

type answer struct {
	Self  ID
	About Fate
}

// TestMain also plays a process in a namespace, which answers and then waits.
func TestMain(m *testing.M) {
	var q question
	if json.Unmarshal([]byte(os.Getenv(partVariable)), &q) != nil {
		os.Exit(m.Run())
	}
	if conn, err := net.Dial("unix", q.Socket); err == nil {
		defer conn.Close()
	}
	_, fate := Find(q.About)
	_ = json.NewEncoder(os.Stdout).Encode(answer{IDOf(os.Getpid()), fate})
	_, _ = bufio.NewReader(os.Stdin).ReadByte()
}

func contained(t *testing.T, q question, flags ...string) (c child, a answer) {
	t.Helper()
	asked, err := json.Marshal(q)
	must(t, err)
	c = spawn(t, slices.Concat(
		[]string{"env", fmt.Sprintf("%s=%s", partVariable, asked), "unshare", "--map-root-user", "--pid", "--fork"}, flags, os.Args[:1])...)
	if json.Unmarshal([]byte(c.said), &a) != nil {
		t.Skipf("this system cannot unshare %q", flags)
	}
	return c, a
}

func TestAProcessIsFoundFromOutsideItsNamespace(t *testing.T) {
	for name, flags := range map[string][]string{
		"a container":             {"--mount-proc"},
		"with the outer /proc":    nil,
		"with a clock of its own": {"--mount-proc", "--time", "--boottime", "86400"},
	} {
		t.Run(name, func(t *testing.T) {
			_, twin := contained(t, question{}, flags...)
			c, a := contained(t, question{About: IDOf(os.Getpid())}, flags...)
			if a.About != Unknown {
				t.Errorf("from within, a process outside is %v", a.About)
			}
			if a.Self.PID != twin.Self.PID || a.Self.Name() == twin.Self.Name() {
				t.Errorf("two with one pid are %s and %s", a.Self.Name(), twin.Self.Name())
			}
			found, fate := Find(a.Self)
			if _, parent := Identify(found.PID); fate != Running || parent != c.Process.Pid {
				t.Fatalf("%+v is %v as %+v", a.Self, fate, found)
			}
			if _, fate := Find(ID{a.Self.PID, found.Start + 100, a.Self.Space}); fate == Running {
				t.Error("it is taken for a later one with its number")
			}

			c.stdin.Close()
			must(t, c.Wait())
			want := Unknown // from a container, it might as well be in another
			if Here().First() {
				want = Gone
			}
			if _, fate := Find(a.Self); fate != want {
				t.Errorf("after its exit it is %v", fate)
			}
			if _, fate := Find(twin.Self); fate != Running {
				t.Errorf("its twin is %v", fate)
			}
		})
	}
}

func TestAConnectionTellsItsNamespace(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	_, a := contained(t, question{Socket: socket}, "--mount-proc")
	own, err := net.Dial("unix", socket)
	must(t, err)
	defer own.Close()
	for _, want := range []Space{a.Self.Space, Here()} {
		conn, err := listener.Accept()
		must(t, err)
		if space, known := PeerSpace(conn); space != want || !known {
			t.Errorf("the peer is in %q (%v), want %q", space, known, want)
		}
		conn.Close()
	}
}
