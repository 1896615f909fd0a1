package fleet

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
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
