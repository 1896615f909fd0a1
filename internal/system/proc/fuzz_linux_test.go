package proc

import (
	"fmt"
	"strings"
	"testing"
)

// FuzzTables gives each reader any text, and then the kernel's own around a name that a process may choose.
func FuzzTables(f *testing.F) {
	f.Add("a) Z 1 (b\n", uint16(80), uint16(7))
	f.Add("1: -> FLOCK ADVISORY WRITE -1 08:01:2 0 EOF\n0: 00:50 00:00 0A 0 0 0 0 0 5", uint16(0), uint16(0))
	f.Fuzz(func(t *testing.T, text string, port, pid uint16) {
		if s, err := parseStat([]byte(text)); err == nil && !strings.Contains(text, "("+s.name+")") {
			t.Errorf("the name is %q", s.name)
		}
		want := stat{name: text, parent: int(pid), session: 6, terminal: 7, threads: 20, cpu: 14 + 15 + 16 + 17, start: 22}
		if got, err := parseStat(fmt.Appendf(nil, "1 (%s) S %d 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n", text, pid)); got != want || err != nil {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}

		row := fmt.Sprintf("\n   0: 0100007F:%04X 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000  0 99 1 0\n", port)
		if got := parseSockets(text + row)["socket:[99]"]; got != (tcpSocket{tcpListening, int(port)}) {
			t.Errorf("port %d is read as %+v", port, got)
		}

		if holder := lockHolder(text, int(pid)); holder < 0 {
			t.Errorf("the holder is %d", holder)
		}
		locks := fmt.Sprintf("1: FLOCK  ADVISORY  WRITE %d 08:01:2 0 EOF\n1: -> FLOCK  ADVISORY  WRITE %d 08:01:2 0 EOF\n", port, pid)
		if got := lockHolder(locks+text, int(pid)); got != int(port) {
			t.Errorf("the holder %d is read as %d", port, got)
		}
	})
}
