//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// Every linked package is initialised on every hook call. Raise a budget only
// after `make bench` has shown that hooks still meet their target.
func TestInitialisationKeepsToItsBudget(t *testing.T) {
	const maxBytes, maxAllocations, maxOwnAllocations = 400 << 10, 2400, 20
	cmd := exec.Command(filepath.Join(binDir, "meanwhile"), "version")
	cmd.Env = []string{"GODEBUG=inittrace=1", "HOME=" + t.TempDir()}
	trace, err := cmd.CombinedOutput()
	must(t, err)
	var bytes, allocations, own int
	var heavy strings.Builder
	for line := range strings.Lines(string(trace)) {
		var name, at, clock string
		var b, a int
		if _, err := fmt.Sscanf(line, "init %s %s ms, %s ms clock, %d bytes, %d allocs", &name, &at, &clock, &b, &a); err != nil {
			continue
		}
		bytes, allocations = bytes+b, allocations+a
		if strings.Contains(name, "/meanwhile") {
			own += a
		}
		if b > maxBytes/40 || a > maxOwnAllocations {
			heavy.WriteString(line)
		}
	}
	if allocations == 0 || bytes > maxBytes || allocations > maxAllocations || own > maxOwnAllocations {
		t.Errorf("%d bytes in %d allocations, %d of them our own; the budget is %d, %d and %d. The heaviest:\n%s",
			bytes, allocations, own, maxBytes, maxAllocations, maxOwnAllocations, &heavy)
	}
}

// BenchmarkClaudeCalls times a subagent's calls in the real Claude Code, from
// the first reply of the model to its last request: with meanwhile, without it,
// and with hooks that do nothing, which is what any tool with hooks costs.
func BenchmarkClaudeCalls(b *testing.B) {
	const calls = 100
	run := func(launch ...string) time.Duration {
		first, last := scripted.NewGate(), scripted.NewGate()
		var steps []scripted.Step
		for i := range calls {
			steps = append(steps, claude.echo(fmt.Sprint(i)))
		}
		steps[0] = steps[0].After(first)
		steps = append(steps, scripted.Step{Text: scripted.Result("kid"), Gate: last})
		w := newWorld(b, claude, scripted.Script{"main": claude.parentOf(false, "kid"), "kid": {Steps: steps}})
		p := w.startCommand(launch[0], slices.Concat(launch[1:], claude.print(scripted.Tag("main")+" go"))...)
		w.wait("the first request", first.Reached)
		first.Open()
		took := w.wait("the last request", last.Reached)
		last.Open()
		p.finish()
		if launch[0] == "meanwhile" {
			equal(b, "calls seen", len(w.reasons("kid", history.Tool)), calls)
			w.meanwhile("daemon", "stop")
		}
		return took
	}
	const emptyHook = `[{"hooks":[{"type":"command","command":"/bin/true"}]}]`
	const emptyHooks = `{"hooks":{"PreToolUse":` + emptyHook + `,"PostToolUse":` + emptyHook + `,"PostToolBatch":` + emptyHook + `}}`
	var without, empty, with []time.Duration
	for b.Loop() {
		without = append(without, run("claude"))
		empty = append(empty, run("claude", "--settings", emptyHooks))
		with = append(with, run("meanwhile", "run", "claude"))
	}
	each := func(runs []time.Duration) float64 {
		return slices.Sorted(slices.Values(runs))[len(runs)/2].Seconds() * 1000 / calls
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(each(without), "ms/call-without")
	b.ReportMetric(each(empty), "ms/call-empty-hooks")
	b.ReportMetric(each(with), "ms/call-with")
	b.ReportMetric(each(with)-each(without), "ms/call-added")
	b.ReportMetric((each(with)-each(without))/(each(empty)-each(without)), "times-empty-hooks")
}
