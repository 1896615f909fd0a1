package adaptertest

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Asker plays the bridge that makes one agent's asides.
type Asker struct {
	t      testing.TB
	daemon wire.Client
	agent  string
	call   string
}

// StartAsker starts an agent that has asides.
func StartAsker(t testing.TB, daemon wire.Client, start meanwhile.Event) *Asker {
	t.Helper()
	s := &Asker{t: t, daemon: daemon, agent: start.Agent}
	start.Kind = meanwhile.KindStart
	s.Send(event.Event{Event: start, Asides: new(true)})
	return s
}

// Send sends e as the agent's.
func (s *Asker) Send(e event.Event) []meanwhile.Directive {
	s.t.Helper()
	e.Agent = s.agent
	replies, err := s.daemon.Send(s.t.Context(), []event.Event{e})
	if err != nil || replies[0].Error != "" {
		s.t.Fatalf("sending %s: %v %v", e.Kind, err, replies)
	}
	return replies[0].Directives
}

// Fetch waits until an aside is due, and returns its question.
func (s *Asker) Fetch() string {
	s.t.Helper()
	e := event.New(s.agent, event.KindAsideStart)
	s.call = rand.Text()
	e.Call, e.Inferred = s.call, true
	for deadline, poll := time.Now().Add(time.Minute), time.Tick(20*time.Millisecond); time.Now().Before(deadline); <-poll {
		if directives := s.Send(e); len(directives) > 0 {
			return directives[0].Text
		}
	}
	s.t.Fatalf("no aside fell due for %s", s.agent)
	return ""
}

// Answer ends the fetched aside with an answer to a question.
func (s *Asker) Answer(text string) { s.end(event.Event{Answer: text}) }

// Report ends it with a check-in.
func (s *Asker) Report(current string) {
	s.end(event.Event{Reading: &checkin.Reading{Report: &meanwhile.Report{Current: current, Next: "Run the unit tests."}}})
}

// Fail ends it with nothing, for the given reason.
func (s *Asker) Fail(reason string) { s.end(event.Event{Event: meanwhile.Event{Reason: reason}}) }

// end gives every aside 100 fresh tokens, 900 cached ones and 20 of output.
func (s *Asker) end(e event.Event) {
	s.t.Helper()
	e.Kind, e.Call, e.Inferred = event.KindAsideEnd, s.call, true
	e.InputTokens, e.CachedTokens, e.OutputTokens = 1000, 900, 20
	s.Send(e)
}
