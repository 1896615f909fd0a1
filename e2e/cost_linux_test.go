//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// idleSessions opens each in a window, has it make some calls and end its turn, and returns their pids.
func idleSessions(t testing.TB, count, calls int, launch ...string) (*world, []int) {
	script := scripted.Script{}
	var steps []scripted.Step
	for i := range calls {
		steps = append(steps, claude.echo(fmt.Sprint(i)))
	}
	for i := range count {
		script[fmt.Sprint("s", i)] = scripted.Part{Steps: steps}
	}
	w := newWorld(t, claude, script)
	s := w.openCommand("sh", "-c", "echo ❯; exec sh")
	var pids []int
	for part := range script {
		pid, err := strconv.Atoi(strings.TrimSpace(s.tmux(append([]string{"new-window", "-P", "-F", "#{pane_pid}", "env"}, launch...)...)))
		must(t, err)
		s.waitFor(claude.ready)
		s.enter(scripted.Tag(part) + " go")
		s.waitFor(scripted.Result(part))
		pids = append(pids, pid)
	}
	return w, pids
}

// ourProcesses returns the command of each meanwhile of the world, and of each shell that waits to run one, by pid.
func (w *world) ourProcesses() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		text, _ := os.ReadFile(dir + "/cmdline")
		args := strings.Split(string(text), "\x00")
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, binDir) && filepath.Base(arg) == "meanwhile" })
		if i < 0 {
			continue
		}
		if environ, _ := os.ReadFile(dir + "/environ"); strings.Contains(string(environ), filepath.Dir(w.home)) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			found[pid] = args[i+1]
		}
	}
	return found
}

func TestAnIdleSessionKeepsNoFollowerAndItsNextTurnIsSeen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{claude.echo("one"), {Text: "First done."}, claude.blocked("long")}}})
	s := w.open().prompt()
	s.waitFor("First done")
	w.waitEqual("our processes", func() any {
		counts := map[string]int{}
		for _, command := range w.ourProcesses() {
			counts[command]++
		}
		return counts
	}, map[string]int{"daemon": 1, "mcp-answer": 1, "bridge": 1})
	tokens := w.agent("main").InputTokens

	s.enter("and again")
	w.waitBlocked("long")
	// The status line is not called this often.
	for range 3 {
		s.waitGone(regexp.QuoteMeta(regexp.MustCompile(inShell + ` · \d+s`).FindString(s.capture(inShell + ` · \d+s`))))
	}
	w.release("long")
	s.waitFor(scripted.Result("main"))
	w.waitEqual("the state, and the tokens of twice the requests", func() any {
		return []any{w.agent("main").State, w.agent("main").InputTokens}
	}, []any{meanwhile.StateIdle, 2 * tokens})
}

// usage is what processes have taken so far.
type usage struct {
	cpu, childrenCPU time.Duration
	wakeUps          int
	pss              int // in KiB
}

func sumOf(pattern string, paths ...string) (sum int) {
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
			for _, field := range match[1:] {
				n, _ := strconv.Atoi(string(field))
				sum += n
			}
		}
	}
	return sum
}

func usageOf(t testing.TB, pids ...int) (u usage) {
	const scheduledTime, clockTick = 2, 10 * time.Millisecond
	for _, pid := range pids {
		var cpu unix.Timespec
		must(t, unix.ClockGettime(int32(^pid<<3|scheduledTime), &cpu)) // as clock_getcpuclockid(3) builds the id
		dir := fmt.Sprint("/proc/", pid)
		threads, _ := filepath.Glob(dir + "/task/*/status")
		u.cpu += time.Duration(cpu.Nano())
		u.childrenCPU += time.Duration(sumOf(`\) (?:\S+ ){13}(\d+) (\d+)`, dir+"/stat")) * clockTick
		u.wakeUps += sumOf(`\nvoluntary_ctxt_switches:\s*(\d+)`, threads...)
		u.pss += sumOf(`\nPss:\s*(\d+)`, dir+"/smaps_rollup")
	}
	return u
}

// BenchmarkIdleSessions counts every process of ours, and all that the real
// Claude Code starts, for a minute in which its sessions wait at their prompts.
// The harness's own share is given beside that, with meanwhile and without.
func BenchmarkIdleSessions(b *testing.B) {
	for _, c := range []struct {
		name   string
		count  int
		launch []string
	}{
		{"one", 1, []string{"meanwhile", "run", "claude"}}, {"ten", 10, []string{"meanwhile", "run", "claude"}}, {"ten-without", 10, []string{"claude"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			w, harnesses := idleSessions(b, c.count, 30, c.launch...)
			time.Sleep(15 * time.Second) // for the work that follows a turn
			var ours, daemon []int
			for pid, command := range w.ourProcesses() {
				switch command {
				case "daemon":
					daemon = append(daemon, pid)
				case "status-line": // counted once the harness has waited for it
					continue
				}
				ours = append(ours, pid)
			}
			measure := func() (_, _, _ usage) { return usageOf(b, ours...), usageOf(b, daemon...), usageOf(b, harnesses...) }
			ours0, daemon0, theirs0 := measure()
			for b.Loop() {
				time.Sleep(time.Minute)
			}
			ours1, daemon1, theirs1 := measure()
			share := func(cpu time.Duration) float64 { return 100 * cpu.Seconds() / b.Elapsed().Seconds() }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(share(ours1.cpu-ours0.cpu+theirs1.childrenCPU-theirs0.childrenCPU), "%core")
			b.ReportMetric(share(theirs1.cpu-theirs0.cpu), "%core-harness")
			b.ReportMetric(float64(len(ours)), "processes")
			b.ReportMetric(float64(ours1.pss)/1024, "MiB-PSS")
			b.ReportMetric(float64(daemon1.wakeUps-daemon0.wakeUps)/b.Elapsed().Minutes(), "daemon-wakeups/min")
		})
	}
}
