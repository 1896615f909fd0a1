package pi

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// rootVariable holds "PID:SESSION" of a main agent. The extension sets it, and
// children inherit it whichever process they run in.
const rootVariable = "MEANWHILE_PI_ROOT"

// heirEntry holds the session that has last replaced another in a process.
const heirEntry = "heir"

// lineage is an agent's place in its tree. Pi itself knows of no subagents.
type lineage struct {
	// known is set once it is clear whether the agent is a child.
	known   bool
	root    string
	rootPID int
	// callerPID is the Pi that may have started this one with nothing to mark it as a child.
	callerPID int

	parent, name, label string
	guess, background   bool
	// launch is what started the agent, until its first run is over.
	launch *launchRecord
}

// inChildProcess reports whether a subagent extension started this process.
func (s *session) inChildProcess() bool {
	return s.env.Getenv("PI_SUBAGENT_CHILD") == "1" || s.env.Getenv("GENTLE_PI_AGENTS_CHILD") == "1"
}

func (l lineage) isMain() bool { return l.known && l.parent == "" }

func (s *session) asMain() lineage { return lineage{known: true, root: s.id, rootPID: s.pid} }

func splitRoot(value string) (pid int, session string) {
	number, session, _ := strings.Cut(value, ":")
	pid, _ = strconv.Atoi(number)
	return pid, session
}

// findRoot leaves a session that may be a child for its first prompt to decide.
// inherited is what rootVariable held before the extension set it.
func (s *session) findRoot(mode, inherited string) lineage {
	pid, root := splitRoot(s.env.Getenv(rootVariable))
	root = cmp.Or(root, s.env.Getenv("PI_SUBAGENT_PARENT_SESSION"))
	switch {
	case mode == "tui":
		return s.asMain()
	case root != "" && root != s.id && (pid == s.pid || s.inChildProcess()):
		return lineage{root: root, rootPID: pid}
	}
	// The variable reaches a child of Pi's example extension just as it does a Pi
	// that a script starts from within another. Only an open call tells them apart.
	l := s.asMain()
	if caller, _ := splitRoot(inherited); caller != 0 && caller != s.pid && len(s.launchesOf(caller).awaited()) > 0 {
		l.known, l.callerPID = false, caller
	}
	return l
}

func (s *session) identify(prompt, definition, sessionName string) {
	s.known = true
	_, tag, _ := strings.Cut(definition, `<active_agent name="`)
	s.name, _, _ = strings.Cut(tag, `"`)
	l := s.launches()
	records := l.records()
	if s.callerPID != 0 {
		records = s.launchesOf(s.callerPID).awaited()
	}
	s.launch = l.claim(records, s.id, s.name, prompt)
	switch {
	case s.launch != nil:
		s.parent, s.name, s.label = s.launch.Parent, cmp.Or(s.name, s.launch.Name), s.launch.Label
		s.checkLaunch()
	case s.callerPID == 0 && (s.inChildProcess() || s.name != "" || strings.HasPrefix(sessionName, "subagent-")):
		// A command or a schedule started it, or its task was rewritten on the way.
		s.parent, s.guess, s.background = s.root, true, s.pid != s.rootPID
	default:
		s.lineage = s.asMain() // a script's, or one of several sessions in a program that embeds Pi
	}
}

func (s *session) launches() launches { return s.launchesOf(s.rootPID) }

func (s *session) launchesOf(pid int) launches {
	return launches{s.env, harness.LedgerOf(s.env.Home, pid).At("launches")}
}

// checkLaunch is the child's side of endWaiting, for one that had not started by then.
func (s *session) checkLaunch() {
	if s.launch != nil && !s.background {
		s.background = !s.launch.waiting.Exists()
	}
}

func (s *session) heir() harness.Ledger { return harness.LedgerOf(s.env.Home, s.rootPID).At(heirEntry) }

// inherit opens a session that replaces another, as after /new. pi-subagents
// 0.88.1 hands it the background children, and they are not told.
func (s *session) inherit() {
	_ = s.heir().Put(s.id) // without it they go back under the old session
	e := s.Add(meanwhile.KindStart)
	e.Then, e.Adopts = meanwhile.KindIdle, true
}

// followHeir is the child's side of inherit.
func (s *session) followHeir() {
	if s.background && s.parent == s.root {
		s.root = cmp.Or(s.heir().Get(), s.root)
		s.parent = s.root
	}
}

func (s *session) release() {
	if s.launch != nil {
		s.launch.place.Clear()
		s.launch = nil
	}
}
