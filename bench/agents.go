//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// sessionSize is a main agent and its children.
	sessionSize   = 10
	eventsPerCall = 4
	filesPerAgent = 200
)

// agent makes the events that Claude Code's hooks would send for one agent:
// a start, then a tool-start, a tool-end, a boundary and a usage over and over.
// Its calls are a command, a read and an edit in turn.
type agent struct {
	who  event.Event
	sent int
}

// newSession returns a main agent, then its background children, all in the benchmark's process.
func newSession(n int, project string) []*agent {
	policy := must(config.Resolve(config.Sources{Getenv: harness.Getenv(nil)})).Policy()
	agents := make([]*agent, sessionSize)
	for i := range agents {
		e := event.New(fmt.Sprintf("%.18x", sha256.Sum256(fmt.Append(nil, n, i))), "")
		e.Harness, e.Project, e.Model, e.Mode, e.Policy, e.PID = "claude", project, "some-model-5", "default", policy, os.Getpid()
		e.PIDStart, _ = proc.Start(e.PID)
		if i > 0 {
			e.Parent, e.Name, e.Background = agents[0].who.Agent, "general-purpose", true
		}
		agents[i] = &agent{who: e}
	}
	return agents
}

func (a *agent) next(now time.Time) event.Event {
	e := a.who
	n, step := (a.sent-1)/eventsPerCall, (a.sent-1)%eventsPerCall
	call := fmt.Sprint(e.Agent, n)
	file := fmt.Sprintf("internal/%.4s/part%d.go", e.Agent, n/3%filesPerAgent)
	tool, about := []string{"Bash", "Read", "Edit"}[n%3], file
	if tool == "Bash" {
		about = fmt.Sprint("Run the tests of part ", n/3%filesPerAgent)
	}
	a.sent++
	switch step {
	case -1:
		e.Kind, e.Label = meanwhile.KindStart, "Map the precedence of settings"
	case 0:
		e.Kind, e.Call, e.Tool, e.Digest, e.About = meanwhile.KindToolStart, call, tool, "in"+call, about
	case 1:
		e.Kind, e.Call, e.Tool, e.Digest = meanwhile.KindToolEnd, call, tool, "out"+call
		if tool == "Edit" {
			e.Files, e.Added, e.Removed = []string{file}, 12, 3
		}
	case 2:
		e.Kind, e.RequestFollows = meanwhile.KindBoundary, true
	default:
		e.Kind, e.InputTokens, e.CachedTokens, e.OutputTokens, e.CostUSD = meanwhile.KindUsage, 52_000, 50_000, 300, 0.03
	}
	e.EventID, e.At = string(e.Kind)+call, now
	return must(event.Prepare(e, checkin.Reader{Scrubber: redact.New(nil, e.Project)}))
}

// startAgents starts as many sessions as hold count agents, and has each
// agent send some more events.
func (in *instance) startAgents(count, more int) (agents []*agent) {
	for n := range count / sessionSize {
		var events []event.Event
		for _, a := range newSession(n, in.project) {
			for range 1 + more {
				events = append(events, a.next(time.Now()))
			}
			agents = append(agents, a)
		}
		in.send(events...)
	}
	return agents
}
