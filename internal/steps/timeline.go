package steps

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/statusfile"
)

// A Moment is one line of a timeline.
type Moment struct {
	At      time.Time
	Feature string
	Agent   string // the file's name, which tells two instances apart
	Text    string
}

// Timeline returns what the current runs record, in time order. What a file
// gives no time for is left out.
func Timeline(entries []Entry) []Moment {
	var all []Moment
	for _, e := range entries {
		add := func(at *time.Time, what, detail string) {
			if at == nil {
				return
			}
			if detail != "" {
				what += ": " + detail
			}
			all = append(all, Moment{*at, e.Feature, strings.TrimSuffix(filepath.Base(e.Path), ".md"), what})
		}
		add(e.Started, "started", "")
		transitions := map[string][]statusfile.Transition{}
		for _, t := range e.Transitions {
			transitions[t.Step] = append(transitions[t.Step], t)
		}
		for _, s := range e.Steps {
			name := fmt.Sprintf("step %d %.80s", s.Number, s.ID)
			add(s.Started, name+" began", "")
			for _, t := range transitions[s.ID] {
				add(&t.At, fmt.Sprintf("%s, %s %s", name, t.SubStep, t.Status), "")
			}
			delete(transitions, s.ID) // an id may be repeated
			add(s.Completed, name+" "+string(s.Status), s.Notes)
		}
		for _, d := range e.Decisions {
			add(d.Timestamp, "decided "+d.Decision, d.Reasoning)
		}
		for _, f := range e.Errors {
			add(f.Timestamp, "error in "+cmp.Or(f.Step, "the run"), f.Error)
		}
		switch e.Status {
		case statusfile.Done, statusfile.Failed:
			add(e.LastUpdated, string(e.Status), "")
		case statusfile.Blocked:
			step, _, _ := Open(e.State)
			add(e.LastUpdated, string(e.Status), step.Notes)
		}
	}
	slices.SortStableFunc(all, func(a, b Moment) int { return a.At.Compare(b.At) })
	return all
}
