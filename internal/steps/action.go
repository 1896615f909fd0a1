package steps

import (
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/statusfile"
)

// An Action is a verb with its arguments, named as the command's are.
type Action meanwhile.StepAction

// Scrub returns the action with each text scrubbed to one line. Call it before
// the action is stored, sent or applied.
func (a Action) Scrub(s *redact.Scrubber) Action {
	for _, name := range []*string{&a.Verb, &a.Step, &a.Status} {
		*name = s.Name(*name)
	}
	for _, text := range []*string{&a.Note, &a.Name, &a.File, &a.Detail, &a.Reason, &a.Error, &a.Recovery, &a.Decision, &a.Why} {
		*text = s.Line(*text, redact.FieldLimit)
	}
	return a
}

// Apply carries the action out. An error is the caller's misuse, is worded for
// the agent to read, and leaves f as it was.
func Apply(f *statusfile.File, a Action, now time.Time) error {
	switch a.Verb {
	case "begin":
		return f.Begin(a.Step, a.Note, now)
	case "sub":
		return f.Sub(a.Name, statusfile.Status(a.Status), a.Detail, now)
	case "skip":
		return f.Skip(a.Step, a.Reason, now)
	case "fail":
		if a.Retry {
			return f.Retry(a.Error, a.Recovery, now)
		}
		return f.Fail(a.Error, a.Recovery, now)
	case "block":
		return f.Block(a.Reason, now)
	case "output":
		return f.Output(a.File, statusfile.Status(a.Status), a.Detail, now)
	case "decide":
		return f.Decide(a.Decision, a.Why, now)
	case "done":
		return f.Done(a.Note, now)
	}
	return fmt.Errorf("no verb %q; use begin, sub, skip, fail, block, output, decide or done", a.Verb)
}

// ScrubSteps returns a copy of steps with their ids and names scrubbed.
func ScrubSteps(steps []statusfile.Step, s *redact.Scrubber) []statusfile.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].ID = s.Name(steps[i].ID)
		steps[i].Name = s.Line(steps[i].Name, redact.FieldLimit)
	}
	return steps
}
