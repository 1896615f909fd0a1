package core_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

// Races between a person's commands and lost replies, which the quick
// simulation is too short to be sure of meeting.

// lostID is an event id in the form that Prepare leaves alone.
const lostID = "#0000000000000001"

func (w *world) request(agent string, kind meanwhile.CommandKind, text string) {
	w.t.Helper()
	w.must(w.m.Request(w.now, agent, kind, text, text))
}

func (w *world) boundary(agent, id string) []meanwhile.Directive {
	w.t.Helper()
	e := meanwhile.Event{Agent: agent, Kind: meanwhile.KindBoundary, EventID: id}
	return append(w.send(e), w.m.TakeNotes(event.Event{Event: e})...)
}

func TestWhatNeverReachedAnEndedAgentIsNotShownAsDelivered(t *testing.T) {
	w := startFamily(t)
	w.wait(time.Hour)
	w.request("blocking", meanwhile.CommandSteer, "Leave the theme alone")
	if got := w.boundary("blocking", lostID); len(got) != 2 {
		t.Fatalf("the boundary brought %v", got)
	}
	w.send(meanwhile.Event{Agent: "main", Kind: meanwhile.KindEnd, Outcome: meanwhile.StateCancelled})
	w.m.Undelivered(w.now, "blocking", lost(lostID), "timeout")

	a := w.agent("blocking")
	if c := a.Commands[0]; c.State != meanwhile.CommandExpired || c.Reason != "cancelled" {
		t.Errorf("the steer is %+v", c)
	}
	if tally, _ := w.m.Tally("blocking"); a.Checkin != (meanwhile.Checkin{State: meanwhile.CheckinNotDue}) || tally.Unanswered != 0 {
		t.Errorf("the check-in is %+v, with %d unanswered", a.Checkin, tally.Unanswered)
	}
}

// The family's children have no names, so the notes of their stops read alike.
func TestAParentHearsOfEachStopThatArrived(t *testing.T) {
	stop := func(w *world, agent, id string) {
		w.request(agent, meanwhile.CommandStop, "")
		w.boundary(agent, id)
	}
	for name, c := range map[string]struct {
		race  func(w *world)
		notes int
	}{
		"a sibling's stop is taken back": {notes: 1, race: func(w *world) {
			stop(w, "blocking", lostID)
			w.m.Undelivered(w.now, "blocking", lost(lostID), "timeout")
		}},
		"a sibling is stopped while the first note is being lost": {notes: 2, race: func(w *world) {
			w.boundary("main", lostID)
			stop(w, "blocking", "")
			w.m.Undelivered(w.now, "main", lost(lostID), "timeout")
		}},
	} {
		w := startFamily(t)
		stop(w, "background", "")
		c.race(w)
		if notes := w.boundary("main", ""); len(notes) != c.notes {
			t.Errorf("when %s, the parent gets %v", name, notes)
		}
	}
}

func TestCommandsDoNotPileUpOverRuns(t *testing.T) {
	w := startFamily(t)
	for range 10 {
		for i := 0; w.m.Request(w.now, "blocking", meanwhile.CommandSteer, fmt.Sprint(i), fmt.Sprint(i)) == nil; i++ {
			if i == 5 {
				t.Fatal("a sixth steer may wait")
			}
		}
		w.request("blocking", meanwhile.CommandAsk, "")
		w.request("blocking", meanwhile.CommandStop, "")
		w.send(meanwhile.Event{Agent: "blocking", Kind: meanwhile.KindEnd})
		w.send(meanwhile.Event{Agent: "blocking", Kind: meanwhile.KindStart})
	}
	if n := len(w.agent("blocking").Commands); n != 7 {
		t.Errorf("the agent keeps %d commands", n)
	}
}

// lost is what the reply to an event would have carried.
func lost(eventID string) event.Undelivered {
	e := event.Event{Event: meanwhile.Event{EventID: eventID}}
	return e.Unanswered()
}
