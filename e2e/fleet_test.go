//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// noHarness is for a world whose agents come through emit.
var noHarness = &harness{setUp: func(*world) {}}

func (w *world) emitLines(lines ...string) string {
	w.t.Helper()
	cmd := w.command("meanwhile", "emit")
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	out, err := cmd.CombinedOutput()
	if err != nil || strings.Contains(string(out), "error") {
		w.t.Fatalf("emit: %v\n%s", err, out)
	}
	return string(out)
}

// brief is what a host and the fleet must agree on.
func brief(agents []meanwhile.Agent) (lines []string) {
	for _, a := range agents {
		activity, _ := json.Marshal(a.Activity)
		lines = append(lines, fmt.Sprint(a.Host, a.ID, a.Parent, a.State, a.StartedAt, a.Checkin.AskedCount, string(activity)))
	}
	slices.Sort(lines)
	return lines
}

func TestFleetSurvivesItsServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program := filepath.Join(dir, "nats-server")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/nats-io/nats-server/v2").CombinedOutput(); err != nil {
		t.Fatalf("building nats-server: %v\n%s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().(*net.TCPAddr)
	free.Close()

	machine := func(name string) *world {
		w := newWorld(t, noHarness, nil)
		w.env = append(w.env, "MEANWHILE_FLEET_URL=nats://"+address.String(), "MEANWHILE_FLEET_HOST="+name)
		return w
	}
	desk, hosts := machine("desk"), []*world{machine("one"), machine("two"), machine("three")}
	serve := func() (kill func()) {
		p := desk.startCommand(program, "-js", "-sd", filepath.Join(dir, "store"), "-a", "127.0.0.1", "-p", fmt.Sprint(address.Port))
		desk.wait("the server", func() bool { return desk.command("meanwhile", "status", "--fleet").Run() == nil })
		return func() {
			must(t, p.cmd.Process.Kill())
			p.wait()
		}
	}
	kill := serve()
	viewer, err := fleet.Open(t.Context(), fleet.Config{URL: "nats://" + address.String()})
	must(t, err)
	defer viewer.Close()
	agree := func(when string) {
		t.Helper()
		took := desk.wait("the fleet to equal its hosts "+when, func() bool {
			var own []meanwhile.Agent
			for _, h := range hosts {
				s, _ := h.daemon.Snapshot(t.Context(), wire.Query{All: true})
				own = append(own, s.Agents...)
			}
			var fresh meanwhile.Snapshot
			out, _ := desk.command("meanwhile", "status", "--fleet", "--all", "--json").Output()
			return json.Unmarshal(out, &fresh) == nil && slices.Equal(brief(fresh.Agents), brief(own)) && slices.Equal(brief(viewer.Snapshot(true).Agents), brief(own))
		})
		t.Logf("the fleet equalled its hosts %v %s", took, when)
	}

	for _, h := range hosts {
		h.emitLines(`{"agent":"p","kind":"start"}`, `{"agent":"c","kind":"start","parent":"p","name":"explore"}`, `{"agent":"c","kind":"tool-start","tool":"Grep"}`)
	}
	agree("after the start")
	equal(t, "agents", len(viewer.Snapshot(true).Agents), 6)

	kill()
	hosts[0].meanwhile("ask", "c")
	if reply := hosts[0].emitLines(`{"agent":"c","kind":"boundary"}`); !strings.Contains(reply, "remind") {
		t.Errorf("without the server, the boundary brought %s", reply)
	}
	hosts[1].emitLines(`{"agent":"c","kind":"end"}`, `{"agent":"brief","kind":"start"}`, `{"agent":"brief","kind":"end","outcome":"failed"}`)
	hosts[2].signalDaemon(syscall.SIGKILL)
	hosts[2].meanwhile("status")
	hosts[2].emitLines(`{"agent":"c","kind":"input-needed"}`)
	kill = serve()
	agree("after the server's restart")
	equal(t, "agents", len(viewer.Snapshot(true).Agents), 7)
	if line := desk.meanwhile("line", "--fleet", "--width", "60"); !strings.HasPrefix(line, "three/explore needs you") {
		t.Errorf("line = %q", line)
	}

	kill()
	must(t, os.RemoveAll(filepath.Join(dir, "store")))
	serve()
	agree("after the server lost its store")

	hosts[0].signalDaemon(syscall.SIGKILL)
	stale := regexp.MustCompile(`one · stale · last heard \d+s ago\n(?s:.*)\nthree\n`)
	desk.wait("the silent host to be stale", func() bool {
		return viewer.Snapshot(false).Hosts[0].Stale && stale.MatchString(desk.meanwhile("status", "--fleet"))
	})
	t.Log(desk.meanwhile("status", "--fleet"))
}
