package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	// logWindow is how long a failure counts as current.
	logWindow   = 24 * time.Hour
	maxFailures = 5
	maxMessage  = 200
)

type failure struct {
	cause   home.Cause
	message string
	count   int
	last    time.Time
}

// recentFailures returns the log's distinct messages, newest first.
func recentFailures(log string, since time.Time) (failures []*failure) {
	byMessage := map[string]*failure{}
	for line := range strings.Lines(log) {
		stamp, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		at, err := time.Parse(time.RFC3339, stamp)
		if err != nil || at.Before(since) {
			continue // old, or the rest of an entry of several lines
		}
		f := byMessage[message]
		if f == nil {
			f = &failure{message: message}
			if cause, rest, ok := strings.Cut(message, "] "); ok && strings.HasPrefix(cause, "[") {
				f.cause, f.message = home.Cause(cause[1:]), rest
			}
			byMessage[message], failures = f, append(failures, f)
		}
		f.count, f.last = f.count+1, at
	}
	slices.SortStableFunc(failures, func(a, b *failure) int { return b.last.Compare(a.last) })
	return failures
}

// log reports the failures that a hook could not, since it must stay silent.
func (e *exam) log() {
	file := e.env.Home.LogFile()
	rotated, _ := os.ReadFile(file + ".1")
	current, _ := os.ReadFile(file)
	failures := recentFailures(string(rotated)+string(current), e.env.Now.Add(-logWindow))
	for _, f := range failures[:min(len(failures), maxFailures)] {
		severity, fix := harness.Problem, "see "+file+"; delete it once that is dealt with"
		switch f.cause {
		case home.Spooled:
			severity, fix = harness.Warning, "none is needed unless it goes on: the event arrives late, and brings no reminder"
		case home.SocketDeleted:
			severity, fix = harness.Warning, "keep whatever cleans up files out of the state folder; no event was lost"
		case home.FileLimit:
			severity, fix = harness.Warning, "raise the hard limit (`ulimit -Hn`) where agents start, then `meanwhile daemon stop`; nothing was lost. To clear this, delete "+file
		case home.OverLimit:
			fix = "keep the tool's output smaller; the agent went on, but meanwhile missed that event. To clear this, delete " + file
		}
		times := "once"
		if f.count > 1 {
			times = fmt.Sprintf("%d times, last", f.count)
		}
		e.find("", severity, "logged-failure",
			fmt.Sprintf("%s (%s at %s)", e.scrubber.Line(f.message, maxMessage), times, f.last.Format(time.DateTime)), fix)
	}
}
