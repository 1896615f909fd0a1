package demo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// WorkerCommand is the hidden command that calls Work.
const WorkerCommand = "demo-worker"

// The kinds of worker. With hosting before it, a kind is a stand-in for a
// harness, which starts that worker when a byte arrives.
const (
	spin    = "spin"
	wait    = "wait"
	hosting = "host-"
)

// host is the process of one scripted agent. The daemon samples what runs under
// an agent's pid, so agents whose calls overlap need one each.
type host struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
}

func startHost(executable, kind string) (*host, error) {
	cmd := exec.Command(executable, WorkerCommand, hosting+kind)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &host{cmd, stdin}, cmd.Start()
}

// Ctrl-C reaches a host too, so neither of these has an error worth telling.

func (h *host) startWorker() { _, _ = h.stdin.Write([]byte{'\n'}) }

func (h *host) close() {
	h.stdin.Close()
	_ = h.cmd.Wait()
}

// Work is a scripted agent's process or its tool's. It ends when stdin closes,
// so it cannot outlive the demo.
func Work(kind string, stdin io.Reader) error {
	if kind, ok := strings.CutPrefix(kind, hosting); ok {
		return runHost(kind, stdin)
	}
	closed := make(chan error, 1)
	go func() {
		_, err := io.Copy(io.Discard, stdin)
		closed <- err
	}()
	switch kind {
	case wait:
		return <-closed
	case spin:
		// A quarter of a core reads as busy, and spares the fans.
		for len(closed) == 0 {
			for start := time.Now(); time.Since(start) < 25*time.Millisecond; {
				continue
			}
			time.Sleep(75 * time.Millisecond)
		}
		return <-closed
	}
	return fmt.Errorf("unknown kind of worker %q", kind)
}

func runHost(kind string, stdin io.Reader) error {
	if _, err := io.ReadFull(stdin, make([]byte, 1)); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(executable, WorkerCommand, kind)
	cmd.Stdin = stdin
	return cmd.Run()
}
