// Package keeper writes the status files of supervised agents. The core
// decides what happens to a file and when; this package does it.
package keeper

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

// job is one core.Work in progress. Its File is updated as it goes.
type job struct {
	core.Work
	now  time.Time
	note string
}

// Do carries out one job, and returns what to remember of the file and a note
// for the agent, if any. An error is for the log: the agent must not see it.
func Do(w core.Work) (core.File, string, error) {
	j := &job{Work: w, now: w.At.Local()}
	var err error
	switch {
	case w.Kind == core.JobOpen:
		err = j.open()
	case w.File.Path == "": // it could not be opened, which has been said
	case w.Kind == core.JobClose:
		err = j.close()
	case w.File.ByHand:
		j.readByHand()
	default:
		err = j.edit()
	}
	return j.File, j.note, err
}

// update edits the file, and remembers where it stands afterwards.
func (j *job) update(edit func(*statusfile.File) error) error {
	// A project that has gone, such as a removed worktree, is not made again.
	if _, err := os.Stat(j.File.Root); err != nil {
		return err
	}
	var after *statusfile.File
	err := steps.Update(j.File.Path, func(f *statusfile.File) error {
		after = f
		return edit(f)
	})
	if err == nil {
		j.File.Sum = sum(after)
		j.notePosition(after.State())
	}
	return err
}

func sum(f *statusfile.File) string { return fmt.Sprintf("%.12x", sha256.Sum256(f.Bytes())) }

func (j *job) edit() error {
	var misuse error
	err := j.update(func(f *statusfile.File) error {
		if f.State().Status == "" { // deleted since
			if err := f.Start(j.plan(j.firstMode()), j.now); err != nil {
				return err
			}
		} else if sum(f) != j.File.Sum {
			// An agent takes no lock, and a write from outside would make its
			// next edit fail. So from here on the file is the agent's.
			j.File.ByHand = true
			return nil
		}
		misuse = j.apply(f)
		return nil
	})
	if misuse != nil && j.Kind == core.JobAct {
		j.note = fmt.Sprintf("meanwhile did not record that `step` call: %v. This does not affect your task.", misuse)
	}
	return err
}

func (j *job) apply(f *statusfile.File) error {
	switch j.Kind {
	case core.JobReopen:
		f.Reopen(j.now)
		if j.File.ClosedOn == "" {
			return nil
		}
		return f.Begin(j.File.ClosedOn, "", j.now)
	case core.JobWork:
		return j.beginPlaceholder(f)
	case core.JobAct, core.JobLine:
		return errors.Join(j.chooseMode(f), steps.Apply(f, steps.Action(*j.Action), j.now))
	case core.JobList, core.JobMerge:
		if len(j.Plan.Modes) > 0 {
			return nil // the definition's table wins over a todo list
		}
		if j.Kind == core.JobMerge {
			return steps.MergeSteps(f, rows(j.Steps), j.now)
		}
		return f.SetSteps(rows(j.Steps), j.now)
	}
	return nil
}

// beginPlaceholder opens the one step that stands for the whole task, which
// meanwhile can vouch for without being told.
func (j *job) beginPlaceholder(f *statusfile.File) error {
	if list := f.State().Steps; steps.IsPlaceholder(list) && list[0].Status == statusfile.Pending {
		return f.Begin(list[0].ID, "", j.now)
	}
	return nil
}

// chooseMode switches to another of the definition's tables when the agent
// names a step that only that one has.
func (j *job) chooseMode(f *statusfile.File) error {
	id := j.Action.Step
	if slices.ContainsFunc(f.State().Steps, func(s statusfile.Step) bool { return s.ID == id }) {
		return nil
	}
	for _, mode := range j.Plan.Modes {
		if slices.ContainsFunc(mode, func(s meanwhile.Step) bool { return s.ID == id }) {
			return f.SetSteps(rows(mode), j.now)
		}
	}
	return nil
}

func (j *job) close() error {
	written := true
	if j.File.ByHand {
		// Instances that write by hand share one file; the last to end closes it.
		if slices.ContainsFunc(j.Others, func(o core.File) bool { return o.ByHand && o.Path == j.File.Path }) {
			return nil
		}
		written = j.findByHand()
	}
	return j.update(func(f *statusfile.File) error {
		if !written || f.State().Status == "" {
			if err := j.start(f); err != nil {
				return err
			}
		}
		if err := j.beginPlaceholder(f); err != nil {
			return err
		}
		open, _, _ := steps.Open(f.State())
		j.File.ClosedOn = open.ID
		switch j.Outcome {
		case meanwhile.StateFailed:
			return f.Abort("The agent ended with an error", j.now)
		case meanwhile.StateCancelled:
			return f.Abort("The agent was interrupted", j.now)
		case meanwhile.StateLost:
			return f.Abort("The agent's process was killed or crashed", j.now)
		}
		return f.Finish(j.now)
	})
}

func rows(list []meanwhile.Step) []statusfile.Step {
	converted := make([]statusfile.Step, len(list))
	for i, s := range list {
		converted[i] = statusfile.Step{Number: s.Number, ID: s.ID, Name: s.Name, Status: statusfile.Status(s.Status)}
	}
	return converted
}
