package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// The states of a TCP socket, as /proc/net/tcp writes them.
const tcpEstablished, tcpConnecting, tcpListening = "01", "02", "0A"

type tcpSocket struct {
	state string
	port  int // the local one
}

// sockets tells what a process with these files waits for, if it waits on TCP.
// One that listens and has also made a connection may wait for either.
func (w *Waits) sockets(pid int, files map[int]string) (wait Wait, hasTCP bool) {
	var listens, connections []int
	for _, file := range files {
		if !isSocket(file) {
			continue
		}
		switch s := w.table(pid)[file]; s.state {
		case tcpListening:
			listens = append(listens, s.port)
		case tcpEstablished, tcpConnecting:
			connections = append(connections, s.port)
		}
	}
	outgoing := slices.ContainsFunc(connections, func(port int) bool { return !slices.Contains(listens, port) })
	switch {
	case len(listens) > 0 && !outgoing:
		wait = Wait{On: Listening, Port: slices.Min(listens)}
	case len(listens) == 0 && outgoing:
		wait = Wait{On: Network}
	}
	return wait, len(listens)+len(connections) > 0
}

// table is read under the process's own pid, since a sandbox may have its own network.
func (w *Waits) table(pid int) map[string]tcpSocket {
	namespace, err := os.Readlink(path(pid, "ns/net"))
	if table, read := w.tables[namespace]; read || err != nil {
		return table
	}
	if w.tables == nil {
		w.tables = map[string]map[string]tcpSocket{}
	}
	w.tables[namespace] = parseSockets(readText(path(pid, "net/tcp")) + readText(path(pid, "net/tcp6")))
	return w.tables[namespace]
}

func parseSockets(text string) map[string]tcpSocket {
	const local, state, inode = 1, 3, 9
	table := map[string]tcpSocket{}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > inode {
			_, hex, _ := strings.Cut(fields[local], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			table["socket:["+fields[inode]+"]"] = tcpSocket{fields[state], int(port)}
		}
	}
	return table
}
