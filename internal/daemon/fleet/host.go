package fleet

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// keptNames is how many machines' names one state folder keeps.
const keptNames = 32

// HostName returns the name that this machine first had. A network may rename
// a laptop, which would then be two hosts in the fleet.
func HostName(h home.Home) string {
	name, _ := os.Hostname()
	return firstName(h, machine(), name)
}

// firstName keeps a name for each machine, since a state folder may be shared or copied.
func firstName(h home.Home, machine, name string) string {
	if machine == "" || name == "" {
		return name
	}
	sum := sha256.Sum256([]byte(machine))
	key, path := fmt.Sprintf("%x ", sum[:8]), h.Path("hosts")
	data, _ := os.ReadFile(path)
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range lines {
		if kept, ok := strings.CutPrefix(line, key); ok && kept != "" {
			return kept
		}
	}
	lines = append(lines[max(0, len(lines)-keptNames+1):], key+name+"\n")
	_ = home.WriteFile(path, []byte(strings.Join(lines, "\n"))) // or else the next daemon takes the name of its day
	return name
}

// machine returns what no copy of this machine shares, or "". On Linux that is
// only its boot and namespace: /etc/machine-id is often part of an image.
func machine() string {
	if runtime.GOOS != "darwin" {
		return string(proc.Here())
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/usr/sbin/ioreg", "-r", "-d", "1", "-c", "IOPlatformExpertDevice").Output()
	_, rest, _ := strings.Cut(string(out), `"IOPlatformUUID"`)
	uuid, _, _ := strings.Cut(rest, "\n")
	return uuid
}

// Name is what a daemon goes by in the fleet: the name that it wants or, if
// other daemons had that first, the name with a number, such as box.2.
type Name struct {
	Wanted       string
	number, kept int
	path         string
}

// LoadName returns the name that this state folder's daemon last had.
func LoadName(h home.Home, wanted string) *Name {
	n := &Name{Wanted: wanted, number: 1, path: h.Path("fleet-name")}
	data, _ := os.ReadFile(n.path)
	if suffix, ok := strings.CutPrefix(strings.TrimSpace(string(data)), wanted+" "); ok {
		number, _ := strconv.Atoi(suffix)
		n.number = max(number, 1)
	}
	n.kept = n.number
	return n
}

func (n *Name) String() string {
	if n.number == 1 {
		return n.Wanted
	}
	return fmt.Sprintf("%s.%d", n.Wanted, n.number)
}

// Next gives the name up for the next number.
func (n *Name) Next() { n.number++ }

// Keep passes the name on to the next daemon, which might otherwise find the
// wanted one free, and leave a second host behind under this one.
func (n *Name) Keep() {
	if n.kept != n.number && home.WriteFile(n.path, fmt.Appendf(nil, "%s %d\n", n.Wanted, n.number)) == nil {
		n.kept = n.number
	}
}
