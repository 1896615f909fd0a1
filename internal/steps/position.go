package steps

import (
	"cmp"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/statusfile"
)

const placeholderID = "task"

// Placeholder returns the single step of an agent that has no list of steps.
func Placeholder(label string) []statusfile.Step {
	return []statusfile.Step{{ID: placeholderID, Name: cmp.Or(label, "Do the task")}}
}

// IsPlaceholder reports whether steps are just a Placeholder.
func IsPlaceholder(steps []statusfile.Step) bool {
	return len(steps) == 1 && steps[0].ID == placeholderID
}

// MergeSteps applies a partial todo list: it updates the steps with these ids,
// adds the others at the end, and drops a placeholder. An empty Name or Status
// keeps the old one. For a whole list, use [statusfile.File.SetSteps].
func MergeSteps(f *statusfile.File, changes []statusfile.Step, now time.Time) error {
	if len(changes) == 0 {
		return nil
	}
	list := f.State().Steps
	if IsPlaceholder(list) {
		list = nil
	}
	for i := range list {
		list[i].Status = ""
	}
	for _, change := range changes {
		i := slices.IndexFunc(list, func(s statusfile.Step) bool {
			return s.ID == change.ID && s.ID != "" || change.ID == "" && s.Name == change.Name
		})
		if i < 0 {
			list = append(list, change)
			continue
		}
		list[i].Name, list[i].Status = cmp.Or(change.Name, list[i].Name), change.Status
	}
	return f.SetSteps(list, now)
}

// Open returns the step that is running, or else the one that the run failed
// or is blocked on, and the number of steps.
func Open(s statusfile.State) (step statusfile.Step, total int, ok bool) {
	halted := s.Status == statusfile.Failed || s.Status == statusfile.Blocked
	for _, candidate := range slices.Backward(s.Steps) {
		switch {
		case candidate.Status == statusfile.InProgress, candidate.Status == statusfile.Retrying:
			return candidate, len(s.Steps), true
		case halted && !ok && candidate.Status == s.Status:
			step, ok = candidate, true
		}
	}
	return step, len(s.Steps), ok
}

// Next returns where to resume: the first step that is neither COMPLETE nor
// SKIPPED. A DONE run has none.
func Next(s statusfile.State) (statusfile.Step, bool) {
	i := slices.IndexFunc(s.Steps, func(step statusfile.Step) bool {
		return step.Status != statusfile.Complete && step.Status != statusfile.Skipped
	})
	if i < 0 || s.Status == statusfile.Done {
		return statusfile.Step{}, false
	}
	return s.Steps[i], true
}
