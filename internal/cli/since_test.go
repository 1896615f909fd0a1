package cli

import (
	"strings"
	"testing"
	"time"
)

func TestSinceTakesADurationOrATime(t *testing.T) {
	now := time.Date(2026, 1, 9, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"1h 30m": "2026-01-09 10:30", "7d": "2026-01-02 12:00", "9:15": "2026-01-09 09:15", "23:00": "2026-01-08 23:00",
		"2026-01-03": "2026-01-03 00:00", "2026-01-03T10:00:00Z": "2026-01-03 11:00",
		"2027-01-01": "in the future", "lunch": "not a duration", "": "not a duration", "-2h": "less than the minimum",
	} {
		since, err := parseSince(text, now)
		got := since.In(now.Location()).Format(time.DateTime)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
