package notify

import (
	"strconv"
	"testing"
	"time"
)

func FuzzRetryAfter(f *testing.F) {
	for _, value := range []string{"2.5", "NaN", "+Inf", "-1", "1e400", "0x1p-2", "Fri, 31 Dec 9999 23:59:59 GMT", "Mon Jan  2 15:04:05 0001"} {
		f.Add(value, uint16(30))
	}
	f.Fuzz(func(t *testing.T, value string, seconds uint16) {
		before := time.Now()
		until, exact := retryAfter(value), retryAfter(strconv.Itoa(int(seconds)))
		after := time.Now()
		if until.After(after.Add(24 * time.Hour)) {
			t.Errorf("%q holds notifications back until %v", value, until)
		}
		if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 0 && until.Before(before) {
			t.Errorf("%q lies in the past: %v", value, until)
		}
		if from := exact.Add(-time.Duration(seconds) * time.Second); from.Before(before) || from.After(after) {
			t.Errorf("%d seconds from %v is not %v", seconds, before, exact)
		}
	})
}
