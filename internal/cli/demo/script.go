package demo

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
)

const parentID = "main"

// part is what one subagent does.
type part struct {
	id, label string
	// worker is the kind of real process that its long call runs, if it has one.
	worker string
	// checkinAfter is zero where no check-in falls due by the clock within the demo.
	checkinAfter time.Duration
	// report and later answer reminders.
	report, later *meanwhile.Report
	script        func(a *agent, h *host)
}

// parts are of one type and start together, as a harness's parallel children
// do. Only the evidence tells them apart.
func parts() []part {
	return []part{{
		id: "tests", label: "Run the integration suite", worker: spin,
		script: func(a *agent, h *host) {
			a.think(400 * time.Millisecond)
			a.run("Run the suite (make test)", h, 16*time.Second)
		},
	}, {
		id: "schema", label: "Fetch the API schema", worker: fetch,
		script: func(a *agent, h *host) {
			a.think(400 * time.Millisecond)
			a.narrate("This download should only take a moment.")
			a.run("Download the schema (curl)", h, 16*time.Second)
		},
	}, {
		id: "docs", label: "Fix a typo in the README", script: spread,
		report: &meanwhile.Report{
			Current: "Applying the same wording across the handbook.",
			Why:     "The fix should be consistent.",
		},
		later: &meanwhile.Report{
			Current: "Finishing the wording fix.",
			Why:     "A few related pages remain.",
		},
	}, {
		id: "explore", label: "Map config precedence", checkinAfter: 5 * time.Second, script: explore,
		report: &meanwhile.Report{
			Current: "Tracing how the global and project profiles are merged.",
			Why:     "They disagree about the model, and one of them is generated.",
			Found:   "A pin in the repository beats both profiles.",
		},
		later: &meanwhile.Report{
			Current: "Reading the launcher, which rewrites the project profile.",
			Found:   "It drops the pin whenever the global profile is newer.",
		},
	}, {
		id: "poll", label: "Wait for the CI result",
		script: func(a *agent, _ *host) {
			a.think(400 * time.Millisecond)
			a.send(meanwhile.Event{Kind: meanwhile.KindInputNeeded, Reason: "permission"})
			a.pause(2500 * time.Millisecond)
			a.send(meanwhile.Event{Kind: meanwhile.KindInputGiven})
			for range 14 {
				a.think(200 * time.Millisecond)
				a.use("Bash", "Check the run (gh run)", 700*time.Millisecond, meanwhile.Event{})
			}
		},
	}}
}

// spread fixes the typo, and then 40 other files.
func spread(a *agent, _ *host) {
	for i := range 41 {
		file := fmt.Sprintf("docs/chapter-%02d.md", i)
		end := meanwhile.Event{Files: []string{file}, Added: 2, Removed: 1}
		if i == 0 {
			file, end.Files[0], end.Added = "README.md", "README.md", 1
		}
		a.think(80 * time.Millisecond)
		a.use("Edit", file, 100*time.Millisecond, end)
	}
	for i := range 8 {
		a.think(200 * time.Millisecond)
		a.use("Read", fmt.Sprintf("docs/chapter-%02d.md", i+1), 700*time.Millisecond, meanwhile.Event{})
	}
}

func explore(a *agent, _ *host) {
	for _, name := range []string{"load", "global", "project", "merge", "pin", "generate", "launch", "reconcile", "defaults"} {
		a.think(800 * time.Millisecond)
		a.use("Read", "config/"+name+".go", 800*time.Millisecond, meanwhile.Event{})
	}
}

// play is the whole script. Agents report only when they are reminded.
func (s *stage) play() {
	parent := s.start(meanwhile.Event{
		Agent: parentID, Name: "main", Label: "Prepare the release", Branch: "release",
		Cannot: onlyWaits(),
	})
	s.playOthers()
	parent.pause(300 * time.Millisecond)
	parent.think(700 * time.Millisecond)

	var children sync.WaitGroup
	for _, p := range parts() {
		children.Go(func() { s.playChild(p) })
		parent.pause(50 * time.Millisecond) // so that they are listed in this order
	}
	children.Wait()

	parent.think(500 * time.Millisecond)
	parent.send(meanwhile.Event{Kind: meanwhile.KindEnd})
}

// playOthers starts three sessions that come to wait for the user, each in its own way.
func (s *stage) playOthers() {
	start := func(id, title, branch string) *agent {
		// A failed session waits only while its process lives.
		a := s.start(meanwhile.Event{Agent: id, Name: "main", Label: title, Branch: branch, PID: os.Getpid(), Cannot: onlyWaits()})
		a.think(0)
		return a
	}
	clean := start("clean", "Clean the build", "main")
	clean.send(meanwhile.Event{Kind: meanwhile.KindToolStart, Call: "1", Tool: "Bash", About: "Discard changes (git reset)"})
	clean.send(meanwhile.Event{Kind: meanwhile.KindInputNeeded, Call: "1", Reason: "permission"})

	start("logging", "Upgrade logging", "deps/log").send(meanwhile.Event{
		Kind: meanwhile.KindEnd, Outcome: meanwhile.StateFailed, Error: &meanwhile.RetryError{Code: "overloaded", ProviderStatus: 529},
	})

	facets := start("facets", "Search facets", "feat/facets")
	facets.narrate("Two tests still fail. Should I drop them?")
	facets.send(meanwhile.Event{Kind: meanwhile.KindIdle})
}

func onlyWaits() map[meanwhile.CommandKind]string {
	const elsewhere = "a scripted session only waits; try one of the subagents"
	return map[meanwhile.CommandKind]string{meanwhile.CommandAsk: elsewhere, meanwhile.CommandSteer: elsewhere, meanwhile.CommandStop: elsewhere}
}

func (s *stage) playChild(p part) {
	e := meanwhile.Event{Agent: p.id, Name: "general-purpose", Parent: parentID, Label: p.label}
	if p.checkinAfter > 0 {
		e.Policy = &meanwhile.Policy{CheckinAfterMs: p.checkinAfter.Milliseconds()}
	}
	var h *host
	if p.worker != "" {
		var err error
		if h, err = startHost(s.executable, p.worker); err != nil {
			s.fail(err)
			return
		}
		defer h.close() // after the end, or the agent would be lost
		e.PID = h.cmd.Process.Pid
	}
	a := s.start(e)
	a.report, a.later = p.report, p.later
	p.script(a, h)
	a.send(meanwhile.Event{Kind: meanwhile.KindEnd})
}
