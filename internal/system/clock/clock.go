// Package clock reads wall time together with the time that the machine has
// been awake. Go's own monotonic reading will not do: it cannot be stored,
// and on Windows it runs on during sleep.
package clock

import (
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
)

// Anchor ties cumulative awake time to the system's counter, which restarts
// with every boot. The journal stores it as JSON.
type Anchor struct {
	Boot   string        `json:"boot"`
	Offset time.Duration `json:"offset"`
}

// Resume returns the anchor with which awake time carries on from last, the
// latest reading that was stored under previous.
func Resume(previous Anchor, last time.Duration) Anchor {
	return resume(previous, last, bootID(), systemAwake())
}

func resume(previous Anchor, last time.Duration, boot string, system time.Duration) Anchor {
	if boot != "" && boot == previous.Boot && system+previous.Offset >= last {
		return previous
	}
	return Anchor{Boot: boot, Offset: last - system}
}

// Now reads both clocks at as nearly one moment as it can.
func (a Anchor) Now() core.Stamp {
	var wall time.Time
	var awake time.Duration
	// Being descheduled between the reads would look like a clock step.
	for range 3 {
		before := systemAwake()
		wall, awake = time.Now().Round(0), systemAwake()
		if awake-before < time.Millisecond {
			break
		}
	}
	return core.Stamp{Wall: wall, Awake: awake + a.Offset}
}
