package keeper

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

// clockGrain allows for file times that lag the clock by a kernel tick.
const clockGrain = 20 * time.Millisecond

// notePosition scrubs, since a file may have been written by hand.
func (j *job) notePosition(state statusfile.State) {
	step, total, ok := steps.Open(state)
	j.File.Step, j.File.StepCount = nil, total
	if ok {
		s := redact.New(nil, j.File.Root)
		j.File.Step = &meanwhile.Step{Number: step.Number, ID: s.Name(step.ID), Name: s.Line(step.Name, redact.FieldLimit), Status: string(step.Status)}
	}
}

func (j *job) readByHand() {
	if !j.findByHand() {
		return
	}
	if f, err := statusfile.Read(j.File.Path); err == nil {
		j.notePosition(f.State())
	}
}

// findByHand reports whether the agent has written its file during this run.
// Unless the feature was named, the agent may have chosen another than
// meanwhile would have; if just one such file has been written, that is the one.
func (j *job) findByHand() bool {
	written := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().After(j.File.OpenedAt.Add(-clockGrain))
	}
	if j.File.Sum != "" || written(j.File.Path) {
		return true
	}
	if j.File.Named {
		return false
	}
	paths, _ := steps.Files(j.File.Root, "")
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return filepath.Base(path) != filepath.Base(j.File.Path) || !written(path) ||
			slices.ContainsFunc(j.Others, func(o core.File) bool { return o.Path == path })
	})
	if len(paths) != 1 {
		return false
	}
	feature := filepath.Base(filepath.Dir(filepath.Dir(paths[0])))
	path, err := steps.Path(j.File.Root, feature, j.Name, 1)
	if err == nil {
		j.File.Path, j.File.Feature = path, feature
	}
	return err == nil
}
