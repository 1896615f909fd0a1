package clock

import (
	"testing"
	"time"
)

func TestAwakeTimeCarriesOn(t *testing.T) {
	// The last stored reading was 100s, when the system's counter read 40s.
	previous := Anchor{Boot: "first", Offset: 60 * time.Second}
	for _, tc := range []struct {
		name, boot   string
		system, want time.Duration
	}{
		{"a restart counts the time between daemons", "first", 70, 130},
		{"a reboot counts none", "second", 5, 100},
		{"however long the new boot has lasted", "second", 9000, 100},
		{"nor does an unknown boot", "", 70, 100},
		{"a counter that has gone back does not take awake time along", "first", 10, 100},
	} {
		system := tc.system * time.Second
		if got := system + resume(previous, 100*time.Second, tc.boot, system).Offset; got != tc.want*time.Second {
			t.Errorf("%s: awake time is %v", tc.name, got)
		}
	}
}

func TestNowStartsFromTheStoredReading(t *testing.T) {
	const stored = 1000 * time.Hour
	anchor := Resume(Anchor{}, stored)
	first, second := anchor.Now(), anchor.Now()
	if first.Awake < stored || second.Awake < first.Awake {
		t.Errorf("awake time read %v, then %v", first.Awake, second.Awake)
	}
	if first.Wall != first.Wall.Round(0) { //nolint:staticcheck // Equal would not see a monotonic reading
		t.Error("the wall time carries a monotonic reading, which would hide sleep")
	}
}
