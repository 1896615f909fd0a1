package demo

import (
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
)

const parentID = "main"

// part is what one subagent does.
type part struct {
	name, label string
	delay       time.Duration
	// worker is the kind of real process that its long call runs, if it has one.
	worker string
	// report and later answer reminders, which fall due within the demo only for
	// the parts that have them.
	report, later *meanwhile.Report
	script        func(a *agent, h *host)
}

// parts overlap, so that the dashboard has all five situations at once.
func parts() []part {
	long := func(a *agent, h *host, d time.Duration) {
		a.call("Bash", "long", func() {
			h.startWorker()
			a.pause(d)
		})
	}
	return []part{{
		name: "tests", label: "Run the integration suite", worker: spin,
		script: func(a *agent, h *host) {
			a.think(400 * time.Millisecond)
			long(a, h, 16*time.Second)
		},
	}, {
		name: "explore", label: "Map config precedence", delay: 300 * time.Millisecond,
		report: &meanwhile.Report{
			Current: "Tracing how the global and project profiles are merged.",
			Why:     "They disagree about the model, and one of them is generated.",
			Found:   "A pin in the repository beats both profiles.",
			Next:    "Check what is reconciled at launch.",
		},
		later: &meanwhile.Report{
			Current: "Reading the launcher, which rewrites the project profile.",
			Found:   "It drops the pin whenever the global profile is newer.",
			Next:    "Write up the order of precedence.",
		},
		script: func(a *agent, _ *host) { a.browse(9, "Grep", "Read") },
	}, {
		name: "docs", label: "Fix a typo in the README", delay: 2 * time.Second,
		report: &meanwhile.Report{
			Current: "Moving the documentation site to a new theme.",
			Why:     "The old theme looked dated beside the corrected page.",
			Found:   "The theme change touches 41 pages.",
			Next:    "Rewrite the navigation.",
		},
		later: &meanwhile.Report{
			Current: "Rewriting the navigation for the new theme.",
			Found:   "Nine links point at pages that have moved.",
			Next:    "Redraw the logo to match.",
		},
		script: func(a *agent, _ *host) { a.browse(9, "Read", "Edit") },
	}, {
		name: "deploy", label: "Publish to staging", delay: 3 * time.Second, worker: wait,
		script: func(a *agent, h *host) {
			a.think(400 * time.Millisecond)
			a.send(meanwhile.Event{Kind: meanwhile.KindInputNeeded, Reason: "permission"})
			a.pause(2500 * time.Millisecond)
			a.send(meanwhile.Event{Kind: meanwhile.KindInputGiven})
			long(a, h, 11*time.Second)
		},
	}, {
		name: "poll", label: "Wait for the CI result", delay: 5 * time.Second,
		script: func(a *agent, _ *host) {
			for range 12 {
				a.think(200 * time.Millisecond)
				a.call("Bash", "the same", func() { a.pause(700 * time.Millisecond) })
			}
		},
	}}
}

// play is the whole script. Agents report only when they are reminded.
func (s *stage) play() {
	const elsewhere = "the scripted parent only waits; try one of its subagents"
	parent := s.start(meanwhile.Event{
		Agent: parentID, Name: "main", Label: "Prepare the release (scripted)",
		Cannot: map[meanwhile.CommandKind]string{meanwhile.CommandAsk: elsewhere, meanwhile.CommandSteer: elsewhere, meanwhile.CommandStop: elsewhere},
	})
	parent.pause(300 * time.Millisecond)
	parent.think(700 * time.Millisecond)

	var children sync.WaitGroup
	for _, p := range parts() {
		children.Go(func() {
			parent.pause(p.delay)
			s.playChild(p)
		})
	}
	children.Wait()

	parent.think(500 * time.Millisecond)
	parent.send(meanwhile.Event{Kind: meanwhile.KindEnd})
}

func (s *stage) playChild(p part) {
	e := meanwhile.Event{Agent: p.name, Name: p.name, Parent: parentID, Label: p.label}
	if p.report != nil {
		e.Policy = &meanwhile.Policy{CheckinAfterMs: 5000}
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
