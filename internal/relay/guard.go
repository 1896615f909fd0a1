package relay

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// marker is a copy of the core's guard, kept in the ledger while it is armed,
// so that it holds without the daemon. It is stored a field to a line, and
// release 0.1.0 wrote only the first two.
type marker struct {
	// boundary is the id of the event that carried the reminder.
	boundary, parent string
	event.Guard
}

func markerOf(h home.Home, agent string) harness.Ledger {
	return harness.Ledger(h.Markers()).At("", agent)
}

func readMarker(entry harness.Ledger) (m marker) {
	text := entry.Get()
	lines := append(strings.Split(text, "\n"), "", "")
	m.boundary, m.parent, m.Armed = lines[0], lines[1], text != ""
	_ = json.Unmarshal([]byte(lines[2]), &m.Guard)
	return m
}

// write may fail: the daemon keeps the guard as well.
func (m marker) write(entry harness.Ledger) {
	if !m.Armed {
		entry.Clear()
		return
	}
	guard, _ := json.Marshal(m.Guard) // switches always encode
	_ = entry.Put(m.boundary + "\n" + m.parent + "\n" + string(guard))
}

// followGuard takes e through its agent's marker, and sets e.Guarded if the agent is to be resumed.
func followGuard(h home.Home, e *event.Event) {
	if e.Inferred {
		return
	}
	if e.Kind == meanwhile.KindEnd && e.Exit {
		for _, child := range harness.Ledger(h.Markers()).All("") {
			if readMarker(child).parent == e.Agent {
				child.Clear()
			}
		}
	}
	entry := markerOf(h, e.Agent)
	before := readMarker(entry)
	// A hook that is installed twice sends the marked boundary twice.
	if !before.Armed || before.boundary == e.EventID {
		return
	}
	after := before
	e.Guarded = after.Step(e, after.parent != "") && !e.Late
	if after != before {
		after.write(entry)
	}
}

// armGuard marks an agent that is about to be reminded.
func armGuard(ctx context.Context, daemon wire.Client, s Sent) {
	if !slices.ContainsFunc(s.Reply.Directives, func(d meanwhile.Directive) bool { return d.Kind == meanwhile.DirectiveRemind }) {
		return
	}
	m := marker{boundary: s.EventID, parent: s.Parent}
	if s.Harness == "" && m.parent == "" {
		// Only an adapter says who its agent is in every event.
		m.parent = agentOf(ctx, daemon, s.Agent).Parent
	}
	m.Arm(&s.Event)
	m.write(markerOf(daemon.Home, s.Agent))
}

// agentOf returns what the daemon knows of an agent, which may be nothing.
func agentOf(ctx context.Context, daemon wire.Client, id string) meanwhile.Agent {
	s, _ := daemon.Snapshot(ctx, wire.Query{All: true, Agent: id})
	if len(s.Agents) == 0 {
		return meanwhile.Agent{}
	}
	return s.Agents[0]
}
