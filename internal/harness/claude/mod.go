package claude

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/shim"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

//go:embed mod.ts
var modSource string

const (
	modMark = "// meanwhile's mod for Claude Code."
	modPath = "hooks/mod.ts"
)

func modFile(executable string) []byte {
	// The file of types is not installed.
	source := regexp.MustCompile(`(?m)^import type .*"\./engine\.ts";\n`).ReplaceAllString(modSource, "")
	return shim.Bundle(source, executable)
}

// modSession decodes the mod's messages. The hooks tell of all that they can
// see, so that nothing depends on the mod and nothing is told twice.
type modSession struct {
	session     harness.Session
	interactive bool
	// failures counts the failed attempts at each agent's request.
	failures map[string]int
	told     map[string]float64 // each child's cost
}

func newModSession() harness.Decoder {
	return (&modSession{failures: map[string]int{}, told: map[string]float64{}}).decode
}

func (s *modSession) decode(env harness.Env, payload []byte) (harness.Call, error) {
	m, err := harness.ParseObject(payload)
	if err == nil && m.Str("type") == "session" {
		return s.open(env, m)
	}
	if err != nil || s.session.Root == "" {
		return harness.Call{}, errors.Join(err, errors.New("no message has named the session"))
	}
	call, id := harness.Call{Session: s.session}, m.Str("agent")
	child := id != ""
	if !child {
		id = s.session.Root
	}
	agent := harness.NewBuilder(env, &call, id, nil)
	agent.Who = func(e *event.Event) { e.Yields, e.At = true, time.UnixMilli(m["at"].Int()) }
	switch m.Str("type") {
	case "request", "complete":
		delete(s.failures, id)
	case "thinking":
		agent.Add(meanwhile.KindThinking)
	case "replying":
		agent.Add(meanwhile.KindText)
	case "failure":
		s.failures[id]++
		// Without a screen, the main agent's transcript has the failure with its cause.
		if child || s.interactive {
			agent.Add(meanwhile.KindRetry).Attempt = s.failures[id] + 1
		}
	case "costs":
		s.costs(agent, m)
	case "aborted":
		delete(s.failures, id)
		if child {
			agent.Inferred(time.UnixMilli(m["at"].Int())).Ends(meanwhile.StateCancelled)
		}
	}
	return call, nil
}

func (s *modSession) open(env harness.Env, m harness.Object) (harness.Call, error) {
	session, err := sessionOf(env, m)
	if err != nil {
		return harness.Call{}, err
	}
	s.session, s.interactive = session, m["interactive"].Bool()
	bridge := proc.IDOf(os.Getpid())
	if err := modEntry(env, session.PID).Put(fmt.Sprint(bridge.PID, bridge.Start, m["draws"].Bool())); err != nil {
		return harness.Call{}, err
	}
	harness.NoteHeard(env.Home, heardWithMod, env.Now)
	call := harness.Call{Session: session, TaskOf: func(agent string) string { return readBrief(transcriptOf(session, agent)).task }}
	harness.NewBuilder(env, &call, session.Root, nil).Inferred(time.Time{}).Add(event.KindDescribe).Asides = new(true)
	return call, nil
}

// costs adds the harness's figures, each of which is a total so far.
func (s *modSession) costs(main harness.Builder, m harness.Object) {
	for id, cost := range harness.Members(m["agents"]) {
		if cost.Num > s.told[id] {
			s.told[id] = cost.Num
			e := main.Other(id).Add(meanwhile.KindUsage)
			e.CostUSD, e.CostSoFar = cost.Num, true
		}
	}
	e := main.Inferred(time.Time{}).Add(meanwhile.KindUsage)
	e.SessionCostUSD = max(m["session"].Num, 0)
	for _, limit := range m["limits"].Array() {
		e.LimitResetsAt = laterReset(e.LimitResetsAt, limit.Get("percentUsed").Num, limit.Get("resetsAt").Time())
	}
}

// laterReset takes in one window of a rate limit. The agent waits for the last of those that are used up.
func laterReset(reset time.Time, percentUsed float64, resetsAt time.Time) time.Time {
	if percentUsed >= 100 && resetsAt.After(reset) {
		return resetsAt
	}
	return reset
}
