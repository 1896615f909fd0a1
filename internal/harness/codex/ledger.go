package codex

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// ledger is a folder in which one agent's hooks leave ids for one another:
// each is a process of its own, and payloads do not say which request a call
// belongs to. Every write can be repeated, since hooks may be installed twice.
// One that fails is ignored, and leaves each call's end a plain boundary.
type ledger string

// The entries of a ledger.
const (
	roundFile    = "round"
	reminderFile = "reminder" // holds the request after which the last reminder left
	batchFolder  = "batch"    // emptied by each request
	failureFile  = "failure"  // in batchFolder
	callPrefix   = "call-"    // in batchFolder, for each open call
)

// round is an agent's latest model request, retries included.
type round struct {
	Agent      string `json:"agent"`
	Transcript string `json:"transcript"`
	Turn       string `json:"turn"`
	Request    string `json:"request"`
	// Previous is the request before, in the same turn.
	Previous string `json:"previous"`
}

func fileName(id string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%x", sum[:8])
}

func ledgerOf(env harness.Env, s harness.Session, agent string) ledger {
	return ledger(filepath.Join(env.Home.Session(s.PID, name+"-"+fileName(s.Root)), fileName(agent)))
}

func (l ledger) path(names ...string) string {
	return filepath.Join(string(l), filepath.Join(names...))
}

func (l ledger) round() (r round) {
	_ = json.Unmarshal([]byte(harness.Head(l.path(roundFile))), &r)
	return r
}

// open notes a request that is about to go out.
func (l ledger) open(next round) {
	os.RemoveAll(l.path(batchFolder))
	last := l.round()
	if last.Request == next.Request {
		return
	}
	if last.Turn == next.Turn {
		next.Previous = last.Request
	}
	data, _ := json.Marshal(next) // strings always encode
	if home.WriteFile(l.path(roundFile), data) != nil {
		os.Remove(l.path(roundFile)) // a stale one would pass new events off as repeats
	}
}

func (l ledger) noteReminder() { _ = home.WriteFile(l.path(reminderFile), []byte(l.round().Request)) }

// remindedIn reports whether a reminder left during the calls that a request led to.
func (l ledger) remindedIn(request string) bool {
	return request != "" && harness.Head(l.path(reminderFile)) == request
}

func (l ledger) openCall(id string) {
	_ = home.WriteFile(l.path(batchFolder, callPrefix+fileName(id)), nil)
}

// closeCall reports whether other calls are open. Of two that end at once, at
// least one hears that none is.
func (l ledger) closeCall(id string) bool {
	os.Remove(l.path(batchFolder, callPrefix+fileName(id)))
	entries, _ := os.ReadDir(l.path(batchFolder))
	for _, e := range entries {
		if open, _ := filepath.Match(callPrefix+"*", e.Name()); open {
			return true
		}
	}
	return false
}

func (l ledger) noteFailure() { _ = home.WriteFile(l.path(batchFolder, failureFile), nil) }

// failures returns the rounds of the session's agents whose last request failed.
func (l ledger) failures() (rounds []round) {
	session := filepath.Dir(string(l))
	agents, _ := os.ReadDir(session)
	for _, a := range agents {
		other := ledger(filepath.Join(session, a.Name()))
		if _, err := os.Stat(other.path(batchFolder, failureFile)); err == nil {
			rounds = append(rounds, other.round())
		}
	}
	return rounds
}
