package cli_test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAskErasesItsTimerFromATerminal(t *testing.T) {
	in := newInstance(t)
	asker := in.startAskable()
	for _, interrupt := range []bool{false, true} {
		master, terminal := in.openTerminal()
		cmd := in.command("", "ask", "kid", "Why?")
		cmd.Stdout, cmd.Stderr = terminal, terminal
		in.must(cmd.Start())
		terminal.Close()
		asker.Fetch()
		screen := bufio.NewReader(master)
		if timer, _ := screen.ReadString('\xa6'); !strings.HasSuffix(timer, "Asking Run the suite…") {
			t.Fatalf("while it waits: %q", timer)
		}
		want := "It is slow.\r\n"
		if interrupt {
			want = "meanwhile: no answer came; `meanwhile show` will have it if one does\r\n"
			in.must(cmd.Process.Signal(os.Interrupt))
		} else {
			asker.Answer("It is slow.")
		}
		rest, _ := io.ReadAll(screen) // which ends in EIO
		const wrapsAgain, erased = "\x1b[?7h", "\r\x1b[K"
		if err := cmd.Wait(); (err != nil) != interrupt || !strings.HasSuffix(string(rest), wrapsAgain+erased+want) {
			t.Errorf("interrupted: %v; got %q and %v", interrupt, rest, err)
		}
	}
}
