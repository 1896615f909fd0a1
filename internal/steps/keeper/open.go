package keeper

import (
	"os"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/internal/system/git"
	"github.com/meanwhile/meanwhile/statusfile"
)

const (
	defaultFeature = "default"
	// largeFile is the size from which earlier runs slow every write noticeably.
	largeFile = 128 << 10
)

// Root returns the project whose status files an agent in folder shares.
func Root(folder string) string {
	home, _ := os.UserHomeDir()
	return steps.Root(folder, home)
}

func (j *job) open() error {
	told := j.File.Told
	j.File = core.File{Root: Root(j.Project), Feature: j.Feature, Named: j.Feature != "", OpenedAt: j.At, ByHand: j.Plan.ByHand}
	if !j.File.Named {
		j.File.Feature = strings.ReplaceAll(git.Find(j.File.Root).Branch, "/", "-")
		if _, err := steps.Path(j.File.Root, j.File.Feature, "agent", 1); err != nil {
			j.File.Feature = defaultFeature
		}
	}
	for instance := 1; j.File.Path == ""; instance++ {
		path, err := steps.Path(j.File.Root, j.File.Feature, j.Name, instance)
		if err != nil {
			return err
		}
		if j.File.ByHand || !slices.ContainsFunc(j.Others, func(o core.File) bool { return o.Path == path }) {
			j.File.Path = path
		}
	}
	if j.File.ByHand {
		return nil
	}

	j.setAside()
	var state statusfile.State
	err := j.update(func(f *statusfile.File) error {
		err := j.start(f)
		state = f.State()
		return err
	})
	if err != nil {
		j.File.Path = "" // the agent is told nothing of a file that is not there
		return err
	}
	// An agent that starts another turn still has the first note in its history.
	j.note = note(state, j.Plan, told, j.TextIsSafe)
	j.File.Told = true
	return nil
}

// resumes reports whether to carry on an unfinished run. Somebody must have
// named the feature: files under a branch's name collect unrelated tasks.
func (j *job) resumes(before statusfile.State) bool {
	return j.File.Named && before.Status != statusfile.Done && len(before.Steps) > 0
}

// setAside moves a file that has grown large with earlier runs to a name that
// is no status file's. If it cannot, the file just grows on.
func (j *job) setAside() {
	if info, err := os.Lstat(j.File.Path); err != nil || info.Size() < largeFile {
		return
	}
	if f, err := statusfile.Read(j.File.Path); err == nil && !j.resumes(f.State()) {
		_ = os.Rename(j.File.Path, j.File.Path+j.now.Format(".20060102-150405"))
	}
}

func (j *job) start(f *statusfile.File) error {
	before, at := f.State(), j.File.OpenedAt.Local()
	if !j.resumes(before) {
		return f.Restart(j.plan(j.firstMode()), at)
	}
	if len(j.Plan.Modes) == 0 {
		return f.Start(j.plan(nil), at) // which keeps the steps that it had
	}
	// The mode that the earlier run was in is the one that shares most steps with it.
	shared := func(mode []meanwhile.Step) (n int) {
		for _, s := range before.Steps {
			if slices.ContainsFunc(mode, func(m meanwhile.Step) bool { return m.ID == s.ID }) {
				n++
			}
		}
		return n
	}
	mode := slices.MaxFunc(j.Plan.Modes, func(a, b []meanwhile.Step) int { return shared(a) - shared(b) })
	return f.Start(j.plan(rows(mode)), at)
}

func (j *job) firstMode() []statusfile.Step {
	if len(j.Plan.Modes) == 0 {
		return steps.Placeholder(j.Label)
	}
	return rows(j.Plan.Modes[0])
}

func (j *job) plan(list []statusfile.Step) statusfile.Plan {
	return statusfile.Plan{Agent: steps.AgentName(j.Name), Feature: j.File.Feature, Steps: list}
}
