package claude

import (
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func (c *hookCall) permissionRequest() {
	call, reason := toolCall(c.payload), "permission"
	if call.Tool == "AskUserQuestion" {
		reason = "question"
	}
	c.Asks(reason, call)
	_ = askedEntry(c.env, c.session, c.agent).Put(c.env.Digest(call.Input.Get("command").Str)) // without it an approval shows later
}

// elicitation names no call. With a digest that fits none, it outlasts the hooks that it has overtaken.
func (c *hookCall) elicitation() {
	e := c.Add(meanwhile.KindInputNeeded)
	e.Reason, e.Digest = "question", c.env.Digest("elicitation")
}

// notification is the only thing that tells a dialog of the harness's own from
// a panel that the user has opened. It comes once the dialog has stood for 6 s.
func (c *hookCall) notification() {
	switch c.payload.Str("notification_type") {
	case "agent_needs_input", "elicitation_url_dialog":
		if readStatus(c.env, c.session).waiting() {
			c.Add(meanwhile.KindInputNeeded).Reason = "question"
		}
	}
}

// askedEntry holds the digest of the command that an agent last asked to run.
func askedEntry(env harness.Env, s harness.Session, agent string) harness.Ledger {
	return harness.LedgerOf(env.Home, s.PID).At("asked", agent)
}

// pollDialogs notices that the user has answered, and that they are asked
// something of which no hook tells.
func (f *follower) pollDialogs(now time.Time, st status, agents []meanwhile.Agent) {
	asking := slices.DeleteFunc(slices.Clone(agents), func(a meanwhile.Agent) bool { return a.Input == nil })
	switch {
	case len(asking) > 0 || !st.asking():
		f.unexplainedAt = time.Time{}
	case f.unexplainedAt.IsZero():
		f.unexplainedAt = now
	case now.Sub(f.unexplainedAt) > statusGrace:
		f.unexplainedAt = time.Time{}
		f.trails[f.session.Root].Add(meanwhile.KindInputNeeded).Reason = "permission"
	}

	asking = slices.DeleteFunc(asking, func(a meanwhile.Agent) bool { return !f.inProcess(a) })
	slices.SortStableFunc(asking, func(a, b meanwhile.Agent) int { return a.Input.Since.Compare(b.Input.Since) })
	for _, a := range asking {
		t := f.trails[a.ID]
		switch {
		case st.waiting():
			t.prompted = a.Input.Since
			// The file shows only the last answer to a queue of dialogs.
			if len(asking) > 1 && !t.approved.Equal(a.Input.Since) && f.claimShell(a) {
				t.approved = a.Input.Since
				t.Add(meanwhile.KindInputGiven)
			}
		case st.state != "" && (t.prompted.Equal(a.Input.Since) || now.Sub(a.Input.Since) > statusGrace):
			t.Add(meanwhile.KindInputGiven)
		}
	}
}

// claimShell reports whether the command that a asks about has begun to run.
// Of equal commands the one that was asked about first is answered first.
func (f *follower) claimShell(a meanwhile.Agent) bool {
	asked := askedEntry(f.env, f.session, a.ID).Get()
	for _, p := range proc.Descendants(f.session.PID) {
		if f.claimed[p.PID] || p.Born.Before(a.Input.Since) {
			continue
		}
		if command := shell().Command(proc.Arguments(p.PID)); command != "" && asked != "" && f.env.Digest(command) == asked {
			f.claimed[p.PID] = true
			return true
		}
	}
	return false
}

// shell has no variable that names the call or its agent.
func shell() harness.Shell {
	return harness.Shell{Shape: event.Shape{Before: "&& eval '", After: "&& pwd -P", Quote: `'"'"'`}, OutputFile: true}
}
