package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// markers is a folder with one file for each agent that has been reminded and
// has not replied yet. It lets the guard hold without the daemon. A file holds
// the id of the boundary that carried the reminder, and the agent's parent.
type markers string

func (m markers) path(agent string) string {
	sum := sha256.Sum256([]byte(agent))
	return filepath.Join(string(m), hex.EncodeToString(sum[:12]))
}

func readMarker(path string) (boundary, parent string, found bool) {
	data, err := os.ReadFile(path)
	boundary, parent, _ = strings.Cut(string(data), "\n")
	return boundary, parent, err == nil
}

// before clears the marker when e is the reply to the reminder or ends the
// wait for one, and sets e.Guarded if the agent is ending on a bare reply.
func (m markers) before(e *event.Event) {
	path := m.path(e.Agent)
	switch e.Kind {
	case meanwhile.KindFinishing:
		// An adapter may know better: on some harnesses more calls start between
		// a reminder and the request that carries it.
		e.Guarded = (os.Remove(path) == nil || e.Guarded) && e.Reading != nil && e.Reading.Bare
	case meanwhile.KindToolStart, meanwhile.KindBoundary, meanwhile.KindIdle, meanwhile.KindStart:
		// A hook that is installed twice sends the marked boundary twice.
		if boundary, _, found := readMarker(path); found && boundary != e.EventID {
			os.Remove(path)
		}
	case meanwhile.KindEnd:
		if e.Inferred {
			return
		}
		os.Remove(path)
		files, _ := os.ReadDir(string(m))
		for _, f := range files {
			child := filepath.Join(string(m), f.Name())
			if _, parent, _ := readMarker(child); parent == e.Agent {
				os.Remove(child)
			}
		}
	}
}

// after marks an agent that is about to be reminded. If that fails the
// reminder still goes out, since the daemon keeps the guard as well.
func (m markers) after(e *event.Event, directives []meanwhile.Directive) {
	for _, d := range directives {
		if d.Kind == meanwhile.DirectiveRemind {
			_ = home.WriteFile(m.path(e.Agent), []byte(e.EventID+"\n"+e.Parent))
		}
	}
}
