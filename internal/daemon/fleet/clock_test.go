package fleet

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/meanwhile/meanwhile"
)

// dated is an agent with at in each time that a host shares.
func dated(at time.Time) meanwhile.Agent {
	return meanwhile.Agent{
		ID: "a", Host: "one", StartedAt: at, EndedAt: at, YourTurnSince: at,
		Activity: &meanwhile.Activity{Since: at, RetryAt: at, LimitResetsAt: at},
		Input:    &meanwhile.Input{Since: at},
		Checkin:  meanwhile.Checkin{AskedAt: at, Report: &meanwhile.Report{At: at}},
		Signals:  []meanwhile.Signal{{Since: at, InactiveSince: at, OutputAt: at}},
		Commands: []meanwhile.Command{{RequestedAt: at, SettledAt: at}, {RequestedAt: at}},
	}
}

func viewerOf(stored time.Time, part string, s state) *Viewer {
	v := &Viewer{hosts: map[string]*hostView{}, changed: make(chan struct{})}
	v.hear(stored, part, s)
	return v
}

func (v *Viewer) hear(stored time.Time, part string, s state) {
	s.Host = "one"
	data, _ := encode(s)
	v.take(statePrefix+"one."+part, data, stored)
}

func TestAgesAreByTheHostsOwnClock(t *testing.T) {
	stored := time.Now().UTC().Add(-10 * time.Second)
	began := stored.Add(-4 * time.Second)
	want, _ := json.Marshal([]meanwhile.Agent{dated(began)})
	for _, off := range []time.Duration{0, 10 * time.Minute, -10 * time.Minute} {
		message := state{At: stored.Add(off), Agents: []meanwhile.Agent{dated(began.Add(off))}}
		v := viewerOf(stored, partLive, message)
		// The next took longer on its way.
		v.hear(stored.Add(700*time.Millisecond), partLive, message)
		s := v.Snapshot(true)
		if got, _ := json.Marshal(s.Agents); string(got) != string(want) || s.Revision != 1 {
			t.Errorf("%v off: revision %d is\n%s\nwant\n%s", off, s.Revision, got, want)
		}
	}
	undated := viewerOf(stored, partLive, state{Agents: []meanwhile.Agent{dated(began)}})
	if got, _ := json.Marshal(undated.Snapshot(true).Agents); string(got) != string(want) {
		t.Errorf("from release 0.1.0: %s", got)
	}
}

func TestNoClockMakesTheFleetUnwritable(t *testing.T) {
	last := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	v := viewerOf(time.Now(), partLive, state{At: time.Unix(0, 0), Agents: []meanwhile.Agent{dated(last)}})
	if data, err := json.Marshal(v.Snapshot(true)); !strings.Contains(string(data), "9999") {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestASilentHostsFailedTurnWaitsForNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failed := meanwhile.Agent{ID: "a", State: meanwhile.StateFailed, YourTurnSince: time.Now()}
		for silent, waits := range map[time.Duration]bool{0: true, 2 * StaleAfter: false} {
			v := viewerOf(time.Now().Add(-silent), partEnded, state{Agents: []meanwhile.Agent{failed}})
			if a := v.Snapshot(true).Agents[0]; a.YourTurnSince.IsZero() == waits {
				t.Errorf("after %v: %+v", silent, a)
			}
		}
	})
}
