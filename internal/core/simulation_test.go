package core_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
)

var (
	firstSeed = flag.Uint64("simulation.seed", 1, "the first seed of TestSimulation")
	seedCount = flag.Int("simulation.seeds", quickSeeds, "how many seeds TestSimulation runs")
	traceTail = flag.Int("simulation.trace", 40, "how many of its last steps a failed run prints")
)

const (
	quickSeeds  = 12
	stepsPerRun = 800
)

// exercised is what must happen at least once for the runs to prove anything.
var exercised = []string{
	"inferred end", "inferred idle", "inferred model-request", "undone ending", "undone idle", "relapse", "open status file", "closed status file",
	"duplicate", "overtaken event", "lost ending", "lost reply", "spooled event", "failed commit",
	"restart", "restart without the last changes", "sleep", "clock set forward", "clock set back",
	"interrupt", "lost process", "reopened agent", "switch",
	"remind", "resume", "steer", "stop", "note", "reminder on request", "reminder after a miss",
	"remind taken back", "steer taken back", "stop taken back",
	"needs-input", "idle", "done", "failed", "cancelled", "lost", "waiting-subagents",
	"due", "withheld", "answered", "unanswered", "suspended", "long-tool", "long-model-wait",
}

// TestSimulation runs trees of scripted agents against the engine, through a
// channel with faults, and holds every input to the rules of a model. A seed
// decides all of a run.
func TestSimulation(t *testing.T) {
	counts := map[string]int{}
	for i := range *seedCount {
		seed := *firstSeed + uint64(i)
		s := newSimulation(seed, counts, t.TempDir())
		if failure := s.run(); failure != "" {
			t.Fatalf("%s\n\nafter:\n%s\n\nreplay: go test ./internal/core -run Simulation -simulation.seed=%d -simulation.seeds=1",
				failure, strings.Join(s.trace[max(0, len(s.trace)-*traceTail):], "\n"), seed)
		}
	}
	for _, what := range exercised {
		if counts[what] == 0 && *seedCount >= quickSeeds {
			t.Errorf("no run had any of: %s", what)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%9d %s", counts[what], what)
	}
}

type simulation struct {
	*rand.Rand
	now      core.Stamp
	override core.Override
	serial   int
	trees    []*tree
	actors   map[string]*actor
	channel
	model model
	// stopPercent is how many of a person's commands are stops.
	stopPercent int

	// project is where status files go.
	project string

	trace  []string
	counts map[string]int
}

func newSimulation(seed uint64, counts map[string]int, project string) *simulation {
	return &simulation{
		Rand: rand.New(rand.NewPCG(seed, 0)), counts: counts, project: project, actors: map[string]*actor{},
		now:     core.Stamp{Wall: time.Date(2026, 9, 9, 14, 0, 0, 0, time.UTC), Awake: time.Hour},
		channel: channel{journal: newJournal()}, model: newModel(),
	}
}

// violation is what a broken rule panics with.
type violation string

func (s *simulation) require(holds bool, format string, args ...any) {
	if !holds {
		panic(violation(fmt.Sprintf(format, args...)))
	}
}

func (s *simulation) logf(format string, args ...any) {
	s.trace = append(s.trace, fmt.Sprintf("%12v  ", s.now.Awake)+fmt.Sprintf(format, args...))
}

// happened counts and traces one of the things in exercised.
func (s *simulation) happened(what string, detail ...any) {
	s.counts[what]++
	s.logf("%s %v", what, detail)
}

func (s *simulation) percent(n int) bool { return s.IntN(100) < n }

func pick[T any](s *simulation, options ...T) T { return options[s.IntN(len(options))] }

func (s *simulation) next() int {
	s.serial++
	return s.serial
}

func (s *simulation) run() (failure string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case violation:
			failure = string(r)
		default:
			failure = fmt.Sprintf("panic: %v\n%s", r, debug.Stack())
		}
		for _, a := range s.actors {
			a.halt()
		}
	}()
	type action struct {
		weight int
		do     func()
	}
	// Each run has its own mix, in which some faults are absent and some rife.
	rate := func(usual int) int { return usual * pick(s, 0, 1, 1, 3) }
	var actions []func()
	for _, a := range []action{
		{600, s.act}, {170, s.wait}, {15, s.watch}, {3 + rate(12), s.command}, {60, s.release}, {60, s.unstick}, {80, s.mend},
		{rate(20), s.duplicate}, {rate(6), s.crash}, {rate(4), s.breakDisk}, {rate(8), s.moveWallClock},
		{rate(2), s.interrupt}, {rate(1), s.kill}, {rate(2), s.flipSwitch}, {rate(8), s.misread},
	} {
		actions = append(actions, slices.Repeat([]func(){a.do}, a.weight)...)
	}
	s.lossPercent, s.stopPercent = rate(4), rate(15)
	s.boot()
	for range stepsPerRun {
		pick(s, actions...)()
		s.checkTruth()
	}
	s.finish()
	return ""
}

// finish ends every process and lets all that is under way arrive.
func (s *simulation) finish() {
	for _, t := range s.trees {
		t.exit()
	}
	for !s.up || s.journal.broken {
		s.mend()
	}
	s.lossPercent = 0
	for len(s.held)+len(s.stuck) > 0 {
		s.release()
		s.unstick()
	}
	s.watch()
	s.checkTruth()
	s.checkBounds()
}

func (s *simulation) wait() {
	d := pick(s, 30*time.Millisecond, time.Second, 3*time.Second, 7*time.Second, shortThreshold-time.Millisecond, shortThreshold, 2*time.Minute)
	s.now = core.Stamp{Wall: s.now.Wall.Add(d), Awake: s.now.Awake + d}
	if s.up {
		s.observe(cause{onlyTime: true})
	}
}

func (s *simulation) moveWallClock() {
	what := pick(s, "sleep", "clock set forward", "clock set back")
	d := pick(s, time.Second, time.Minute, 8*time.Hour)
	if what == "clock set back" {
		d = -d
	}
	s.happened(what, d)
	s.now.Wall = s.now.Wall.Add(d)
	if s.up {
		s.observe(cause{onlyTime: true})
	}
}

func (s *simulation) flipSwitch() {
	if !s.up {
		return
	}
	s.override = pick(s, "", "", core.OverrideOn, core.OverrideOff)
	s.happened("switch", s.override)
	_ = s.engine.Do(func(m *core.Machine, now core.Stamp) { m.SetOverride(now, s.override) })
	s.observe(cause{})
}

// command is a person who picks an agent from the screen, and is at times impatient.
func (s *simulation) command() {
	if !s.up {
		return
	}
	s.drain()
	live := slices.DeleteFunc(slices.Clone(s.model.view.Agents), func(a meanwhile.Agent) bool { return a.State.Ended() })
	if len(live) == 0 {
		return
	}
	a := s.actors[pick(s, live...).ID]
	for range pick(s, 1, 1, 1, 1, 1, 1, 2, 10) {
		kind, text := pick(s, meanwhile.CommandAsk, meanwhile.CommandSteer, meanwhile.CommandSteer), ""
		if s.percent(s.stopPercent) {
			kind = meanwhile.CommandStop
		} else if kind == meanwhile.CommandSteer {
			text = fmt.Sprintf("Leave file %d alone%s", s.next(), pick(s, "", "", "", " and use API_TOKEN=hunter2hunter2"))
			a.steers[text] = 0
		}
		if kind == meanwhile.CommandAsk && !s.checkinsOn(a) && s.override != core.OverrideOff {
			continue // an ask of an agent that is out of scope is not modelled
		}
		_, err := s.engine.Command(a.id, time.Time{}, kind, text, "")
		s.logf("%s %s %q: %v", kind, a.id, text, err)
		if kind == meanwhile.CommandStop {
			a.stopsAsked++
		}
		s.observe(cause{})
	}
}
