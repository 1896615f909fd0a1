//go:build unix

package cli_test

import (
	"bufio"
	"os"
	"strings"
	"testing"
)

func TestPipedWatchPrintsLinesAndOutlivesTheDaemon(t *testing.T) {
	in := newInstance(t)
	in.run(`{"agent":"a5c24abab0b4","kind":"start","name":"explore","label":"Map config"}`, "emit")
	cmd := in.command("", "watch")
	stdout, err := cmd.StdoutPipe()
	in.must(err)
	in.must(cmd.Start())
	lines := bufio.NewScanner(stdout)
	expect := func(want string) {
		t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), "\x1b") {
				t.Errorf("an escape is in %q", lines.Text())
			}
			if strings.Contains(lines.Text(), want) {
				return
			}
		}
		t.Fatalf("the output ended without %q", want)
	}
	expect("Map config")

	const report = `{"agent":"a5c24abab0b4","kind":"report","next":"Verify the result.","current":`
	in.run(report+`"Tracing the loader."}`+"\n"+report+`"Reading \u001b[31mprofiles on disk."}`, "emit")
	expect("Current  Tracing the loader.")
	expect("Current  Reading profiles on disk.")

	in.run("", "daemon", "stop")
	expect("stale")
	in.run(`{"agent":"a5c24abab0b4","kind":"input-needed"}`, "emit")
	expect("reconnected")
	expect("needs you")

	in.must(cmd.Process.Signal(os.Interrupt))
	in.must(cmd.Wait())
}

func TestWatchEndsQuietlyWhenItsReaderHasGone(t *testing.T) {
	in := newInstance(t)
	in.run(`{"agent":"main","kind":"start"}`, "emit")
	r, w, err := os.Pipe()
	in.must(err)
	defer w.Close()
	r.Close()
	cmd := in.command("", "watch")
	cmd.Stdout = w
	in.must(cmd.Run())
}
