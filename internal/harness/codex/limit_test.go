package codex_test

import (
	"testing"
	"time"
)

func TestOnlyARateLimitThatIsUsedUpShowsItsReset(t *testing.T) {
	s := newSession(t)
	s.hook(`{"session_id":"main","hook_event_name":"UserPromptSubmit"}`)
	s.request("r1")
	soon := s.Env.Now.Add(time.Hour).Truncate(time.Second)
	later := soon.Add(24 * time.Hour)
	for _, c := range []struct {
		primary, secondary float64
		want               time.Time
	}{{99.5, 40, time.Time{}}, {100, 40, soon}, {100, 100, later}} {
		s.kidWrites("event_msg", fields{"type": "token_count", "rate_limits": fields{
			"primary":   fields{"used_percent": c.primary, "resets_at": soon.Unix()},
			"secondary": fields{"used_percent": c.secondary, "resets_at": later.Unix()},
		}})
		s.poll()
		if got := s.Agents()[1].Activity.LimitResetsAt; !got.Equal(c.want) {
			t.Errorf("at %g%% and %g%%: %v, want %v", c.primary, c.secondary, got, c.want)
		}
	}
}
