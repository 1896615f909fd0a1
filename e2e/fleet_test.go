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
	"time"

	"github.com/nats-io/nats.go"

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

// fleetServer is a real server's program, store and address on loopback.
type fleetServer struct {
	t                         *testing.T
	program, store, port, url string
}

func newFleetServer(t *testing.T) fleetServer {
	dir := t.TempDir()
	program := filepath.Join(dir, "nats-server")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/nats-io/nats-server/v2").CombinedOutput(); err != nil {
		t.Fatalf("building nats-server: %v\n%s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().(*net.TCPAddr)
	free.Close()
	return fleetServer{t, program, filepath.Join(dir, "store"), fmt.Sprint(address.Port), "nats://" + address.String()}
}

func (s fleetServer) machine(name string) *world {
	w := newWorld(s.t, noHarness, nil)
	w.env = append(w.env, "MEANWHILE_FLEET_URL="+s.url, "MEANWHILE_FLEET_HOST="+name)
	return w
}

func (s fleetServer) start(on *world) (kill func()) {
	p := on.startCommand(s.program, "-js", "-sd", s.store, "-a", "127.0.0.1", "-p", s.port)
	on.wait("the server", func() bool { return on.command("meanwhile", "status", "--fleet").Run() == nil })
	return func() {
		must(s.t, p.cmd.Process.Kill())
		p.wait()
	}
}

func TestFleetSurvivesItsServer(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t)
	desk, hosts := server.machine("desk"), []*world{server.machine("one"), server.machine("two"), server.machine("three")}
	serve := func() (kill func()) { return server.start(desk) }
	kill := serve()
	viewer, err := fleet.Open(t.Context(), fleet.Config{URL: server.url})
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
	must(t, os.RemoveAll(server.store))
	serve()
	agree("after the server lost its store")

	hosts[0].signalDaemon(syscall.SIGKILL)
	stale := regexp.MustCompile(`one · stale · last heard \d+s ago\n(?s:.*)\nthree\n`)
	desk.wait("the silent host to be stale", func() bool {
		return viewer.Snapshot(false).Hosts[0].Stale && stale.MatchString(desk.meanwhile("status", "--fleet"))
	})
	if line := desk.meanwhile("line", "--fleet"); strings.Contains(line, "one/") || !strings.Contains(line, "three/") {
		t.Errorf("with a silent host, line = %q", line)
	}
}

func TestFleetShowsNamesakesAndAWrongClock(t *testing.T) {
	t.Parallel()
	server := newFleetServer(t)
	first, second := server.machine("box"), server.machine("box")
	server.start(first)
	shows := func(pattern string) {
		t.Helper()
		first.wait(pattern, func() bool { return regexp.MustCompile(pattern).MatchString(first.meanwhile("status", "--fleet")) })
	}
	first.emitLines(`{"agent":"a","kind":"start","name":"earlier"}`)
	shows("earlier")
	second.emitLines(`{"agent":"a","kind":"start","name":"later"}`)
	shows(`(?s)^box\n.*earlier.*\nbox\.2\n.*later`)
	if status := second.meanwhile("daemon", "status"); !strings.Contains(status, "as box.2, since another daemon had the name box") {
		t.Errorf("daemon status = %s", status)
	}

	conn, err := nats.Connect(server.url)
	must(t, err)
	defer conn.Close()
	there := time.Now().Add(-10 * time.Minute)
	call := &meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: "Bash", Since: there.Add(-4 * time.Second)}
	state, _ := json.Marshal(map[string]any{"host": "slow", "at": there, "agents": []meanwhile.Agent{{ID: "s", State: meanwhile.StateRunning, Activity: call}}})
	_, err = conn.Request("meanwhile.state.slow.live", state, time.Minute)
	must(t, err)
	if row := first.meanwhile("line", "--fleet", "--agent", "slow/s"); !regexp.MustCompile(` ([4-9]|\d\d)s\b`).MatchString(row) {
		t.Errorf("a call of 4 s on a clock that is ten minutes behind: %s", row)
	}
}
