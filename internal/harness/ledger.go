package harness

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

// Ledger is a place where hooks and bridges, each a process of its own, leave
// word for one another. It is either an entry or a folder of more. Each change
// is one step on disk, so processes that race need no lock. It holds ids and
// never an agent's text, and whoever reads it must do without what a full disk has lost.
type Ledger string

// LedgerOf returns the ledger of a harness's process, which lasts as long as
// that does. If the pid is zero, for unknown, each entry lasts until it has been left alone for a week.
func LedgerOf(h home.Home, pid int) Ledger { return Ledger(h.Session(pid, "")) }

// At returns the place in l for a kind of thing, told from others of its kind by ids.
func (l Ledger) At(kind string, ids ...string) Ledger {
	if len(ids) > 0 {
		sum := sha256.Sum256([]byte(strings.Join(ids, "\n")))
		kind += hex.EncodeToString(sum[:12])
	}
	return Ledger(filepath.Join(string(l), kind))
}

// All returns the places in l of one kind.
func (l Ledger) All(kind string) (places []Ledger) {
	entries, _ := os.ReadDir(string(l))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), kind) && !strings.HasPrefix(e.Name(), home.TempPrefix) {
			places = append(places, l.At(e.Name()))
		}
	}
	return places
}

// Put replaces an entry.
func (l Ledger) Put(text string) error { return home.WriteFile(string(l), []byte(text)) }

// Get returns an entry, or "".
func (l Ledger) Get() string { return Head(string(l)) }

// Exists reports whether an entry is there.
func (l Ledger) Exists() bool {
	_, err := os.Stat(string(l))
	return err == nil
}

// Claim makes an entry and reports whether it is new. One that cannot be written is.
func (l Ledger) Claim(text string) bool {
	_ = home.MakeDir(filepath.Dir(string(l))) // if it fails, so does the next line
	f, err := os.OpenFile(string(l), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, _ = f.WriteString(text)
		f.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// Take removes an entry and reports whether it was there.
func (l Ledger) Take() bool { return os.Remove(string(l)) == nil }

// Clear removes an entry, or a folder with all that it holds.
func (l Ledger) Clear() { os.RemoveAll(string(l)) }
