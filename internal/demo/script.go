package demo

import (
	"os"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
)

const parentID = "main"

// play is the whole script. Agents report only when they are reminded.
func (s *stage) play() {
	parent := s.start(meanwhile.Event{Agent: parentID, Name: "main", Label: "Prepare the release (scripted)"})
	parent.pause(300 * time.Millisecond)
	parent.think(700 * time.Millisecond)

	var children sync.WaitGroup
	child := func(delay time.Duration, name, label string, pid int, script func(*agent)) {
		children.Go(func() {
			parent.pause(delay)
			a := s.start(meanwhile.Event{Agent: name, Name: name, Parent: parentID, Label: label + " (scripted)", PID: pid})
			script(a)
			a.send(meanwhile.Event{Kind: meanwhile.KindEnd})
		})
	}
	// The two agents with real processes take turns, so that under this one
	// pid it is clear whose they are.
	testsDone := make(chan struct{})
	child(0, "tests", "Run the integration suite", os.Getpid(), func(a *agent) {
		defer close(testsDone)
		a.process("Bash", spin, 7*time.Second)
	})
	child(100*time.Millisecond, "explore", "Map config precedence", 0, func(a *agent) {
		a.report = meanwhile.Report{
			Current: "Tracing how the global and project profiles are merged.",
			Why:     "They disagree about the model, and one of them is generated.",
			Found:   "A pin in the repository beats both profiles.",
			Next:    "Check what is reconciled at launch.",
		}
		a.browse(8, "Grep", "Read")
	})
	child(6*time.Second, "docs", "Fix a typo in the README", 0, func(a *agent) {
		a.report = meanwhile.Report{
			Current: "Moving the documentation site to a new theme.",
			Why:     "The old theme looked dated beside the corrected page.",
			Found:   "The theme change touches 41 pages.",
			Next:    "Rewrite the navigation.",
		}
		a.browse(8, "Read", "Edit")
	})
	child(11*time.Second, "poll", "Wait for the CI result", 0, func(a *agent) {
		for range 7 {
			a.call("Bash", "the same", 350*time.Millisecond)
		}
	})
	children.Go(func() {
		<-testsDone
		child(2*time.Second, "deploy", "Publish to staging", os.Getpid(), func(a *agent) { a.process("Bash", wait, 8*time.Second) })
	})
	children.Wait()

	parent.think(500 * time.Millisecond)
	parent.send(meanwhile.Event{Kind: meanwhile.KindEnd})
}
