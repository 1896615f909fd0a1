// Command baseline is the least that a hook written in Go could do: it reads
// stdin and makes one round trip on the unix socket that its argument names.
package main

import (
	"io"
	"net"
	"os"
)

func main() {
	if relay(os.Args[1]) != nil {
		os.Exit(1)
	}
}

func relay(socket string) error {
	payload, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	if _, err := conn.Write(append(payload, '\n')); err != nil {
		return err
	}
	_, err = conn.Read(payload)
	return err
}
