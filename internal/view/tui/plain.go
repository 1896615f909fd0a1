package tui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// whoWidth lines up the text after short names.
const whoWidth = 7

// maxWho is the cells that a task may take at the start of a line.
const maxWho = 28

// Plain prints a line for each change and each card once, until o.Until holds,
// ctx is done or out fails. Changes of phase within one pace are merged.
func Plain(ctx context.Context, o Options, out io.Writer) error {
	n := narrator{Options: o, now: time.Now}
	for snapshot, outage := range o.feed().Snapshots(ctx) {
		for _, line := range n.tell(ctx, update{snapshot, outage}) {
			if _, err := fmt.Fprintln(out, line); err != nil {
				return err
			}
		}
		if outage == nil && o.Until != nil && o.Until(snapshot) {
			break
		}
	}
	return nil
}

// narrator turns snapshots into news.
type narrator struct {
	Options
	now func() time.Time
	// told is what has been said of each agent; nil before the first snapshot.
	told map[string]told
	lost bool
}

type told struct {
	agent meanwhile.Agent
	// who begins each of its lines, and ends with ref, which stays the same so that it can be searched for.
	who, ref string
	// seq is how much of its history has been searched for cards.
	seq int64
}

func (n *narrator) tell(ctx context.Context, u update) (lines []string) {
	p := pen{n.View}
	p.Now = n.now()
	stamp := p.paint(dim, p.Now.Format(time.TimeOnly)) + "  "
	wasLost := n.lost
	n.lost = u.err != nil
	switch {
	case n.lost && wasLost:
		return nil
	case n.lost:
		return []string{stamp + p.line(red, "stale, reconnecting: "+outage(u.err))}
	case wasLost:
		lines = append(lines, stamp+"reconnected")
	}

	before, first := n.told, n.told == nil
	n.told = make(map[string]told, len(u.snapshot.Agents))
	var refs map[string]string
	for _, a := range u.snapshot.Agents {
		t, known := before[a.ID]
		if !known {
			if refs == nil {
				refs = view.ShortIDs(u.snapshot.Agents)
			}
			t.ref = refs[a.ID]
		}
		t.who = p.within(maxWho).line(unstyled, p.Title(a))
		if t.who != a.ID {
			t.who += " " + t.ref
		}
		if !first || !a.State.Ended() || view.YourTurn(a) {
			lead := stamp + p.paint(bold, pad(t.who, whoWidth)) + "  "
			lines = append(lines, indent(lead, n.news(ctx, p.less(view.Cells(lead)), &t, a, first))...)
		}
		t.agent = a
		n.told[a.ID] = t
	}
	return lines
}

// news is what has changed since t. Of an agent that is there at the start, it
// is how things stand.
func (n *narrator) news(ctx context.Context, p pen, t *told, is meanwhile.Agent, first bool) (lines []string) {
	was := t.agent
	say := func(text string) { lines = append(lines, p.line(unstyled, text)) }
	if is.Label != was.Label && view.Cells(p.Title(is)) > maxWho {
		say("task: " + is.Label)
	}
	routine := n.Brief && is.Parent != "" && is.State == meanwhile.StateRunning
	row := raised(was, is) || view.Unheard(is) != view.Unheard(was) || !routine && (is.State != was.State || phaseOf(is) != phaseOf(was))
	turn := view.YourTurn(is) && !view.YourTurn(was)
	if (row || turn) && !is.State.Ended() {
		lines = append(lines, p.Standings(is)...)
	}
	if turn {
		lines = append(lines, p.quote(p.less(2).Said(is, 2))...)
	}
	if parts := p.Parts(is); parts.Background != "" && len(is.BackgroundCalls) > len(was.BackgroundCalls) {
		say(parts.Background)
	}
	if is.Step != nil && (was.Step == nil || *is.Step != *was.Step) {
		say(p.Step(is))
	}
	if c, old := is.Checkin, was.Checkin; c.State != old.State || c.AskedCount != old.AskedCount {
		if text := p.Parts(is).Checkin; text != "" && c.State != meanwhile.CheckinAnswered {
			say(text)
		}
	}
	for _, c := range is.Commands {
		if !slices.ContainsFunc(was.Commands, func(old meanwhile.Command) bool {
			return old.Kind == c.Kind && old.RequestedAt.Equal(c.RequestedAt) && (old.State == c.State || p.Command(old) == p.Command(c))
		}) {
			say(p.Command(c))
			lines = append(lines, p.quote(p.less(2).AnswerLines(c))...)
		}
	}
	if r := is.Checkin.Report; r != nil && (was.Checkin.Report == nil || !sameReport(*r, *was.Checkin.Report)) {
		var reports []meanwhile.Report
		if !first {
			reports = n.missed(ctx, t, is.ID, *r)
		}
		for _, r := range append(reports, *r) {
			lines = append(lines, p.quote(p.less(2).Card(is, r))...)
		}
	}
	if row && is.State.Ended() {
		parts := p.Parts(is)
		lines = append(lines, p.Standing(is))
		if totals := view.Join(parts.Changes, parts.Cost); totals != "" {
			say(totals)
		}
	}
	return lines
}

// missed is the reports between the last one told and latest. A snapshot has
// only the latest, so they come from history; if that fails they are lost.
func (n *narrator) missed(ctx context.Context, t *told, id string, latest meanwhile.Report) (reports []meanwhile.Report) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	thread, err := n.Source.ThreadPart(ctx, wire.Exactly(id), history.Range{After: t.seq, Kind: history.Report, Last: pageSize})
	if err != nil {
		return nil
	}
	for _, e := range thread.History {
		switch last := t.agent.Checkin.Report; {
		case e.Report == nil:
		case sameReport(*e.Report, latest):
			t.seq = e.Seq
			return reports
		case last != nil && sameReport(*e.Report, *last):
			reports = nil
		default:
			reports = append(reports, *e.Report)
		}
	}
	return nil
}

func sameReport(a, b meanwhile.Report) bool {
	same := a.At.Equal(b.At)
	a.At = b.At
	return same && a == b
}

// phaseOf leaves out a parent's children, which have lines of their own.
func phaseOf(a meanwhile.Agent) string {
	act := a.Activity
	if act == nil {
		return ""
	}
	return fmt.Sprint(act.Phase, act.Since.UnixNano(), act.Tool, act.About, act.Attempt, act.SubagentCount)
}

// raised reports whether is has a signal, or a reading of one, that was had not.
func raised(was, is meanwhile.Agent) bool {
	return slices.ContainsFunc(is.Signals, func(s meanwhile.Signal) bool {
		return !slices.ContainsFunc(was.Signals, func(old meanwhile.Signal) bool {
			return old.Code == s.Code && old.Process == s.Process && old.Cause == s.Cause && old.About == s.About
		})
	})
}
