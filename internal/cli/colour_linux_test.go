package cli_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func (in *instance) openTerminal() (master, terminal *os.File) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	in.must(err)
	in.Cleanup(func() { master.Close() })
	in.must(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	in.must(err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	in.must(err)
	return master, terminal
}

func (in *instance) runOnTerminal(args ...string) string {
	master, terminal := in.openTerminal()
	cmd := in.command("", args...)
	cmd.Stdout = terminal
	err := cmd.Run()
	terminal.Close()
	in.must(err)
	out, _ := io.ReadAll(master) // which ends in EIO
	return string(out)
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	in := newInstance(t, "TERM=xterm-256color")
	in.run(`{"agent":"main","kind":"input-needed"}`, "emit")
	check := func(name, out string, want bool) {
		if strings.Contains(out, "\x1b[") != want || !strings.Contains(out, "main") {
			t.Errorf("%s: %q", name, out)
		}
	}
	check("terminal", in.runOnTerminal("status"), true)
	check("pipe", in.run("", "status"), false)
	in.environ = append(in.environ, "NO_COLOR=1")
	check("NO_COLOR", in.runOnTerminal("status"), false)
}
