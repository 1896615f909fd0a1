package core

import (
	"cmp"
	"slices"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// Ever is the mark before every job, restored ones included.
const Ever = -1

// Work is a job and all that a keeper needs for it. It shares nothing that
// the Machine will change.
type Work struct {
	Job
	Name, Label, Project string
	// Feature is the setting's, or else the prompt's, or empty.
	Feature string
	Plan    event.Plan
	// TextIsSafe says that the agent may be asked to write a step line.
	TextIsSafe bool
	File       File
	// Others, for opening and closing, is the other files that are in use.
	Others []File

	agent *Agent // for Worked alone
}

// Queued is a mark that rises with each new job.
func (m *Machine) Queued() int { return m.queued }

// Folders returns where the jobs are to be done of the agents that have been
// given one since the mark, longest waiting first.
func (m *Machine) Folders(since int) (folders []string) {
	if since == m.queued {
		return nil
	}
	listed := map[string]bool{}
	for _, a := range m.working {
		if a.Tracking.latest <= since {
			continue
		}
		for _, j := range a.Tracking.Jobs {
			if folder := a.folderOf(j); !listed[folder] {
				listed[folder] = true
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// folderOf returns the root of the project that j writes in. Until a keeper
// has found that, it is the agent's own folder, at or under the root.
func (a *Agent) folderOf(j Job) string {
	if j.Kind == JobOpen {
		return a.Project
	}
	return cmp.Or(a.Tracking.File.Root, a.Project)
}

// NextWork returns the oldest job in one of the folders, and holds back that
// agent's others until Worked is called. The agents of a project choose their
// files by each other's, so only one keeper for each may be between the two calls.
func (m *Machine) NextWork(folders ...string) (Work, bool) {
	i := slices.IndexFunc(m.working, func(a *Agent) bool {
		return !a.Tracking.taken && slices.Contains(folders, a.folderOf(a.Tracking.Jobs[0]))
	})
	if i < 0 {
		return Work{}, false
	}
	a := m.working[i]
	t := &a.Tracking
	t.taken = true
	w := Work{
		Job: t.Jobs[0], Name: a.displayName(), Label: a.Label, Project: a.Project,
		Feature: cmp.Or(a.policy().Feature, t.Feature), File: t.File, TextIsSafe: m.textIsSafe(a), agent: a,
	}
	if t.Plan != nil {
		w.Plan = *t.Plan
	}
	if w.Kind == JobOpen || w.Kind == JobClose {
		for _, other := range m.agents {
			if o := &other.Tracking; other != a && o.File.Path != "" && (o.Open || len(o.Jobs) > 0) {
				w.Others = append(w.Others, o.File)
			}
		}
	}
	return w, true
}

// Worked takes in the result of w, with a note for the agent if there is one.
func (m *Machine) Worked(w Work, file File, note string) {
	a := w.agent
	t := &a.Tracking
	if s, was := file.Step, t.File.Step; s != nil && (was == nil || *s != *was) {
		m.record(a, history.Entry{Kind: history.Step, Step: s})
	}
	t.File, t.Jobs, t.taken = file, t.Jobs[1:], false
	if len(t.Jobs) == 0 {
		i := slices.Index(m.working, a)
		t.Jobs, m.working = nil, slices.Delete(m.working, i, i+1)
	}
	if note != "" && t.Open {
		m.notify(a, notice{Text: note, Steps: true})
	}
	m.touch(a)
}
