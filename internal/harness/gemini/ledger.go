package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// ledger is what the hooks of one turn have seen so far: a folder with an
// empty file for each mark, so that hooks which race need no lock.
type ledger string

// The kinds of mark. Each goes with an agent's id, and most with the id of a
// record or a call.
const (
	markAnnounced = "announced" // a child's start has been sent
	markRequested = "requested" // goes with the attempt's number too
	markStarted   = "started"
	markEnded     = "ended"
	markStopped   = "stopped"
	markSpent     = "spent"    // a notice is about an earlier turn
	markUnplaced  = "unplaced" // a prompt is shown on the main agent for want of its owner
)

func ledgerOf(env harness.Env, s harness.Session) ledger {
	return ledger(env.Home.Session(s.PID, name+"-"+hash(s.Root)))
}

func hash(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\n")))
	return hex.EncodeToString(sum[:12])
}

func (l ledger) path(mark []string) string { return filepath.Join(string(l), hash(mark...)) }

// claim sets a mark and reports whether it is new. One that cannot be written is.
func (l ledger) claim(mark ...string) bool {
	_ = home.MakeDir(string(l)) // if it fails, so does the next line
	f, err := os.OpenFile(l.path(mark), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		f.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

func (l ledger) has(mark ...string) bool {
	_, err := os.Stat(l.path(mark))
	return err == nil
}

// take removes a mark and reports whether it was there.
func (l ledger) take(mark ...string) bool { return os.Remove(l.path(mark)) == nil }

func (l ledger) clear() { os.RemoveAll(string(l)) }
