package pi

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	maxLabel = 120

	recordSuffix  = ".json"
	claimSuffix   = ".child"   // holds the id of the record's child
	waitingSuffix = ".waiting" // there while a delegating call is open
)

// launches is a folder through which the parents in one tree tell their
// children who they are. A child is told nothing else of the call that started
// it, so it knows its record by the task in its prompt. The daemon removes the
// folder when the main agent's process has gone. A failure here costs a child
// its label and its exact parent, and nothing more.
type launches struct {
	env harness.Env
	dir string
}

type launchRecord struct {
	Parent string `json:"parent"`
	// Call is the key of the call that the parent waits in.
	Call  string `json:"call"`
	Name  string `json:"name"`
	Label string `json:"label"`
	// The task itself is never written.
	TaskLength int    `json:"taskLength"`
	TaskDigest string `json:"taskDigest"`

	path string // without a suffix
}

func (l launches) key(agent, call string) string { return l.env.Digest(agent + " " + call) }

func (l launches) put(call, task string, r launchRecord) {
	r.TaskLength, r.TaskDigest = len(task), l.env.Digest(task)
	data, _ := json.Marshal(r) // strings always encode
	_ = home.WriteFile(filepath.Join(l.dir, l.key(r.Parent, call)+recordSuffix), data)
}

func (l launches) records() (records []*launchRecord) {
	files, _ := os.ReadDir(l.dir)
	for _, f := range files {
		path, ok := strings.CutSuffix(filepath.Join(l.dir, f.Name()), recordSuffix)
		if !ok {
			continue
		}
		data := []byte(harness.Head(path + recordSuffix))
		if r := (&launchRecord{path: path}); json.Unmarshal(data, r) == nil && r.TaskDigest != "" && r.TaskLength > 0 {
			records = append(records, r)
		}
	}
	return records
}

// claim returns the record of the child with this prompt, or nil. Children
// with the same task get one each.
func (l launches) claim(child, name, prompt string) *launchRecord {
	records := slices.DeleteFunc(l.records(), func(r *launchRecord) bool { return !l.holdsTask(prompt, r) })
	if i := slices.IndexFunc(records, func(r *launchRecord) bool { return r.child() == child }); i >= 0 {
		return records[i] // claimed by a bridge that has died since
	}
	// One task may begin with another, and a record outlives a child that never started.
	slices.SortStableFunc(records, func(a, b *launchRecord) int { return l.fit(b, name) - l.fit(a, name) })
	for _, r := range records {
		if f, err := os.OpenFile(r.path+claimSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = f.WriteString(child)
			f.Close()
			return r
		}
	}
	return nil
}

// fit ranks by the task's length, then the name, then whether the call is open.
func (l launches) fit(r *launchRecord, name string) int {
	fit := 4 * r.TaskLength
	if r.Name == name {
		fit += 2
	}
	if l.waiting(r.Call) {
		fit++
	}
	return fit
}

// holdsTask looks where tasks are put: first by Gentle Agents, and after
// "Task:" by pi-subagents. Both may append more.
func (l launches) holdsTask(prompt string, r *launchRecord) bool {
	for found := true; found; _, prompt, found = strings.Cut(prompt, "Task:") {
		prompt = strings.TrimSpace(prompt)
		if len(prompt) >= r.TaskLength && l.env.Digest(prompt[:r.TaskLength]) == r.TaskDigest {
			return true
		}
	}
	return false
}

func (r *launchRecord) child() string { return harness.Head(r.path + claimSuffix) }

func (r *launchRecord) remove() {
	os.Remove(r.path + recordSuffix)
	os.Remove(r.path + claimSuffix)
}

func (l launches) wait(call string) {
	_ = home.WriteFile(filepath.Join(l.dir, call+waitingSuffix), nil)
}

func (l launches) waiting(call string) bool {
	_, err := os.Stat(filepath.Join(l.dir, call+waitingSuffix))
	return err == nil
}

// stopWaiting returns the children that run on after the call. A call that
// failed leaves none, and stays marked so that those still winding down do not
// take themselves for background ones.
func (l launches) stopWaiting(call string, failed bool) (children []string) {
	if !failed {
		os.Remove(filepath.Join(l.dir, call+waitingSuffix))
	}
	for _, r := range l.records() {
		switch child := r.child(); {
		case r.Call != call:
		case failed:
			r.remove()
		case child != "":
			children = append(children, child)
		}
	}
	return children
}
