package gemini

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// follower sees the two things for which no hook runs: that the user or
// another hook has cut the turn short, and that the user has allowed a command.
type follower struct {
	env     harness.Env
	session harness.Session
	ledger  harness.Ledger
	// main is as of when its transcript had this size.
	main agent
	size int64
}

func follow(env harness.Env, s harness.Session) harness.Follower {
	return &follower{env: env, session: s, ledger: ledgerOf(env, s)}
}

func (f *follower) Poll(now time.Time, agents []meanwhile.Agent) []event.Event {
	var call harness.Call
	if info, err := os.Stat(f.session.Transcript); err == nil && info.Size() != f.size {
		f.main.tail, f.size = readTail(f.session.Transcript), info.Size()
	}
	for _, a := range agents {
		// Dated before the checks, so that it yields to a turn that starts meanwhile.
		agent := harness.NewBuilder(f.env, &call, a.ID, nil).Inferred(now)
		if a.ID == f.session.Root && a.State != meanwhile.StateIdle {
			switch outcome := cutShort(&f.main, f.ledger); outcome {
			case "":
			case meanwhile.StateIdle:
				agent.Add(meanwhile.KindIdle)
			default:
				agent.Ends(outcome)
				return call.Events
			}
		}
		if a.Input != nil && f.commandBegan(a) {
			agent.Add(meanwhile.KindInputGiven)
		}
	}
	return call.Events
}

// commandBegan reports whether the harness has started one of the agent's
// commands since it asked the user.
func (f *follower) commandBegan(a meanwhile.Agent) bool {
	const clockTick = 20 * time.Millisecond // the precision of a process's birth
	var lines []string
	for _, p := range proc.Descendants(f.session.PID) {
		if p.Born.After(a.Input.Since.Add(-clockTick)) {
			lines = append(lines, strings.Join(proc.Arguments(p.PID), " "))
		}
	}
	if len(lines) == 0 {
		return false
	}
	for _, known := range readAgents(f.session) {
		for _, c := range known.open() {
			command := strings.TrimSpace(c.args.Get("command").Str)
			runs := func(line string) bool { return strings.Contains(line, command) && !strings.Contains(line, pidVariable) }
			if known.id == a.ID && c.tool == shellTool && command != "" && slices.ContainsFunc(lines, runs) {
				return true
			}
		}
	}
	return false
}
