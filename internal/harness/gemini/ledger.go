package gemini

import "github.com/meanwhile/meanwhile/internal/harness"

// The kinds of mark in the ledger, which holds what the hooks of one turn have
// seen so far. Each goes with an agent's id, and most with the id of a record or a call.
const (
	markAnnounced = "announced" // a child's start has been sent
	markRequested = "requested" // goes with the attempt's number too
	markStarted   = "started"
	markEnded     = "ended"
	markStopped   = "stopped"  // holds the reason to give
	markSpent     = "spent"    // a notice is about an earlier turn
	markUnplaced  = "unplaced" // a prompt is shown on the main agent for want of its owner
)

func ledgerOf(env harness.Env, s harness.Session) harness.Ledger {
	return harness.LedgerOf(env.Home, s.PID).At(name+"-", s.Root)
}
