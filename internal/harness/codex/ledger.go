package codex

import (
	"encoding/json"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// ledger is where one agent's hooks leave ids for one another, since payloads
// do not say which request a call belongs to. Every write can be repeated, as
// hooks may be installed twice. Without it each call's end is a plain boundary.
type ledger struct{ session, agent harness.Ledger }

// The kinds of entry.
const (
	roundEntry  = "round"
	batchFolder = "batch" // emptied by each request
	doubtEntry  = "doubt" // in batchFolder, if the turn may have ended
	callEntry   = "call-" // in batchFolder, for each open call; a command's holds its id
	leftEntry   = "left-" // for each command that runs on after its call
)

// round is an agent's latest turn, and its latest model request, retries included, if it has made one.
type round struct {
	Agent      string `json:"agent"`
	Transcript string `json:"transcript"`
	Turn       string `json:"turn"`
	Request    string `json:"request"`
}

func ledgerOf(env harness.Env, s harness.Session, agent string) ledger {
	session := harness.LedgerOf(env.Home, s.PID).At(name+"-", s.Root)
	return ledger{session, session.At("", agent)}
}

func (l ledger) batch() harness.Ledger { return l.agent.At(batchFolder) }

func (l ledger) doubt() harness.Ledger { return l.batch().At(doubtEntry) }

func (l ledger) round() (r round) {
	_ = json.Unmarshal([]byte(l.agent.At(roundEntry).Get()), &r)
	return r
}

// open notes a turn that begins, or a request that is about to go out.
func (l ledger) open(next round) {
	l.batch().Clear()
	data, _ := json.Marshal(next) // strings always encode
	if entry := l.agent.At(roundEntry); entry.Put(string(data)) != nil {
		entry.Clear() // a stale one would pass new events off as repeats
	}
}

// doubted returns the ledgers of the session's agents whose turns may have ended
// without a word: their last request failed, or they have tried to stop.
func (l ledger) doubted() (others []ledger) {
	for _, agent := range l.session.All("") {
		if other := (ledger{l.session, agent}); other.doubt().Exists() {
			others = append(others, other)
		}
	}
	return others
}
