//go:build unix

package proc_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func TestAChildIsSeenUntilItEnds(t *testing.T) {
	cmd := exec.Command("cat")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid := cmd.Process.Pid
	start, ok := proc.Start(pid)
	if !ok || !proc.Alive(pid, start) || !proc.Alive(pid, 0) {
		t.Error("a running process is not alive")
	}
	if proc.Alive(pid, start+1) {
		t.Error("a process is taken for another with its number")
	}
	if children := proc.Descendants(os.Getpid()); len(children) != 1 || children[0].PID != pid {
		t.Errorf("the descendants are %+v", children)
	}
	stdin.Close()
	if err := cmd.Wait(); err != nil || proc.Alive(pid, start) {
		t.Errorf("it is alive after its exit (%v)", err)
	}
}
