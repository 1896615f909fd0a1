package demo

import (
	"errors"
	"fmt"
	"io"
	"net"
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
	fetch   = "fetch"
	hosting = "host-"
)

// callVariable marks a worker as its call's, as a harness's shim would. Each host makes one such call.
const callVariable, callMark = "MEANWHILE_CALL", "demo"

// host is the process of one scripted agent. The daemon samples what runs under it.
type host struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.Reader
}

func startHost(executable, kind string) (*host, error) {
	cmd := exec.Command(executable, WorkerCommand, hosting+kind)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &host{cmd, stdin, stdout}, cmd.Start()
}

// Ctrl-C reaches a host too, so none of these has an error worth telling.

// runWorker reports whether the worker lasted until done, as it does unless the user stops the call.
func (h *host) runWorker(done <-chan struct{}) bool {
	_, _ = h.stdin.Write([]byte{'\n'})
	ended := make(chan struct{})
	go func() { // until close at the latest
		_, _ = h.stdout.Read(make([]byte, 1))
		close(ended)
	}()
	select {
	case <-done:
		return true
	case <-ended:
		return false
	}
}

func (h *host) close() {
	h.stdin.Close()
	_ = h.cmd.Wait()
}

// Work is a scripted agent's process or its tool's. A host ends when stdin
// closes and a worker with its host, so neither can outlive the demo.
func Work(kind string, stdin io.Reader, stdout io.Writer) error {
	if kind, ok := strings.CutPrefix(kind, hosting); ok {
		return runHost(kind, stdin, stdout)
	}
	if address, ok := strings.CutPrefix(kind, fetch+"@"); ok {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		defer conn.Close()
		_, err = io.Copy(io.Discard, conn)
		return err
	}
	if kind != spin {
		return fmt.Errorf("unknown kind of worker %q", kind)
	}
	// A quarter of a core reads as busy, and spares the fans.
	for n := 1; ; n++ {
		for start := time.Now(); time.Since(start) < 25*time.Millisecond; {
			continue
		}
		time.Sleep(75 * time.Millisecond)
		if _, err := fmt.Fprintf(stdout, "ok %d\n", n); err != nil {
			return err
		}
	}
}

// runHost writes a byte when its worker has ended.
func runHost(kind string, stdin io.Reader, stdout io.Writer) error {
	if _, err := io.ReadFull(stdin, make([]byte, 1)); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	if kind == fetch {
		// A server that never answers.
		server, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer server.Close()
		kind += "@" + server.Addr().String()
	}
	cmd := exec.Command(executable, WorkerCommand, kind)
	cmd.Env = append(os.Environ(), callVariable+"="+callMark)
	cmd.Stdout = io.Discard // by way of a pipe, whose closing ends a worker that writes
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // it only ever ends by a signal
		_, _ = stdout.Write([]byte{'\n'})
	}()
	_, err = io.Copy(io.Discard, stdin)
	_ = cmd.Process.Kill() // it may have ended
	<-ended
	return err
}
