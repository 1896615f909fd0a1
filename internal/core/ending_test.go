package core_test

import (
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
)

func TestOnlyALateEndingIsDatedBeforeItsArrival(t *testing.T) {
	for delay, want := range map[time.Duration]time.Duration{5 * time.Millisecond: 0, time.Minute: time.Minute} {
		w := startFamily(t)
		w.wait(time.Hour)
		end := event.New("background", meanwhile.KindEnd)
		end.At = w.now.Wall.Add(-delay)
		_, err := w.m.Apply(w.now, end)
		w.must(err)
		got := time.Duration(-1)
		for _, e := range w.m.TakeChanges().Entries {
			if e.State == meanwhile.StateDone {
				got = w.now.Wall.Sub(e.At)
			}
		}
		if got != want {
			t.Errorf("an ending that took %v to arrive is dated %v back", delay, got)
		}
	}
}
