package pi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	maxLabel = 120

	launchFolder = "launch-"
	recordEntry  = "record"   // in a launchFolder
	childEntry   = "child"    // in a launchFolder: the id of the child that has claimed it
	waitingEntry = "waiting-" // there while a delegating call is open
)

// launches is the ledger through which the parents in one tree tell their
// children who they are. A child is told nothing else of the call that started
// it, so it knows its record by the task in its prompt. A failure here costs a
// child its label and its exact parent, and nothing more.
type launches struct {
	env harness.Env
	harness.Ledger
}

type launchRecord struct {
	Parent string `json:"parent"`
	// Call is the key of the call that the parent waits in.
	Call  string `json:"call"`
	Name  string `json:"name"`
	Label string `json:"label"`
	// Order is its place among the children of one call.
	Order int `json:"order,omitempty"`
	// The task itself is never written.
	TaskLength int    `json:"taskLength"`
	TaskDigest string `json:"taskDigest"`

	place, waiting harness.Ledger
}

func (l launches) key(agent, call string) string { return l.env.Digest(agent + " " + call) }

func (l launches) put(call, task string, r launchRecord) {
	r.TaskLength, r.TaskDigest = len(task), l.env.Digest(task)
	data, _ := json.Marshal(r) // strings always encode
	_ = l.At(launchFolder, r.Parent, call).At(recordEntry).Put(string(data))
}

func (l launches) records() (records []*launchRecord) {
	for _, place := range l.All(launchFolder) {
		r := &launchRecord{place: place}
		if json.Unmarshal([]byte(place.At(recordEntry).Get()), r) == nil && r.TaskDigest != "" && r.TaskLength >= 0 {
			r.waiting = l.waiting(r.Call)
			records = append(records, r)
		}
	}
	return records
}

// awaited returns the records whose calls are open.
func (l launches) awaited() []*launchRecord {
	return slices.DeleteFunc(l.records(), func(r *launchRecord) bool { return !r.waiting.Exists() })
}

// claim returns the one of records for the child with this prompt, or nil.
// Children with the same task get one each.
func (l launches) claim(records []*launchRecord, child, name, prompt string) *launchRecord {
	records = slices.DeleteFunc(records, func(r *launchRecord) bool { return !l.holdsTask(prompt, r) })
	if i := slices.IndexFunc(records, func(r *launchRecord) bool { return r.child() == child }); i >= 0 {
		return records[i] // claimed by a bridge that has died since
	}
	// One task may begin with another, and a record outlives a child that never started.
	slices.SortStableFunc(records, func(a, b *launchRecord) int { return cmp.Or(b.fit(name)-a.fit(name), a.Order-b.Order) })
	for _, r := range records {
		if r.place.At(childEntry).Claim(child) {
			return r
		}
	}
	return nil
}

// fit ranks by the task's length, then the name, then whether the call is open.
func (r *launchRecord) fit(name string) int {
	fit := 4 * r.TaskLength
	if r.Name == name {
		fit += 2
	}
	if r.waiting.Exists() {
		fit++
	}
	return fit
}

// holdsTask looks where tasks are put: first by Gentle Agents, and after
// "Task:" by pi-subagents and Pi's example. All may append more.
func (l launches) holdsTask(prompt string, r *launchRecord) bool {
	if r.TaskLength == 0 { // a step of a chain that begins with the last one's output
		return strings.HasPrefix(prompt, "Task:") && r.waiting.Exists()
	}
	for found := true; found; _, prompt, found = strings.Cut(prompt, "Task:") {
		prompt = strings.TrimSpace(prompt)
		if len(prompt) >= r.TaskLength && l.env.Digest(prompt[:r.TaskLength]) == r.TaskDigest {
			return true
		}
	}
	return false
}

func (r *launchRecord) child() string { return r.place.At(childEntry).Get() }

func (l launches) waiting(call string) harness.Ledger { return l.At(waitingEntry, call) }

// stopWaiting returns the children that run on after the call. A call that
// failed leaves none, and stays marked so that those still winding down do not
// take themselves for background ones.
func (l launches) stopWaiting(call string, failed bool) (children []string) {
	if !failed {
		l.waiting(call).Take()
	}
	for _, r := range l.records() {
		switch child := r.child(); {
		case r.Call != call:
		case failed:
			r.place.Clear()
		case child != "":
			children = append(children, child)
		}
	}
	return children
}
