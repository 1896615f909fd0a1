package pi

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// rootVariable holds "PID:SESSION" of a main agent. The extension sets it, and
// children inherit it whichever process they run in.
const rootVariable = "MEANWHILE_PI_ROOT"

// lineage is an agent's place in its tree. Pi itself knows of no subagents.
type lineage struct {
	// known is set once it is clear whether the agent is a child.
	known   bool
	root    string
	rootPID int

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

// findRoot leaves a session that may be a child for its first prompt to decide.
func (s *session) findRoot(mode string) lineage {
	pid, root, _ := strings.Cut(s.env.Getenv(rootVariable), ":")
	l := lineage{root: cmp.Or(root, s.env.Getenv("PI_SUBAGENT_PARENT_SESSION"))}
	l.rootPID, _ = strconv.Atoi(pid)
	// The variable also reaches a Pi that the user or a script starts from within another.
	if mode == "tui" || l.root == "" || l.root == s.id || l.rootPID != s.pid && !s.inChildProcess() {
		return s.asMain()
	}
	return l
}

func (s *session) identify(prompt, definition, sessionName string) {
	s.known = true
	_, tag, _ := strings.Cut(definition, `<active_agent name="`)
	s.name, _, _ = strings.Cut(tag, `"`)
	s.launch = s.launches().claim(s.id, s.name, prompt)
	switch {
	case s.launch != nil:
		s.parent, s.name, s.label = s.launch.Parent, cmp.Or(s.name, s.launch.Name), s.launch.Label
		s.checkLaunch()
	case s.inChildProcess() || s.name != "" || strings.HasPrefix(sessionName, "subagent-"):
		// A command or a schedule started it, or its task was rewritten on the way.
		s.parent, s.guess, s.background = s.root, true, s.pid != s.rootPID
	default:
		s.lineage = s.asMain() // one of several sessions in a program that embeds Pi
	}
}

func (s *session) launches() launches {
	return launches{s.env, harness.LedgerOf(s.env.Home, s.rootPID).At("launches")}
}

// delegates reports whether a call starts children. pi-subagents manages
// running ones through the same tool, with an action.
func delegates(tool string, args gjson.Result) bool {
	return (tool == "subagent" || tool == "subagent_run" || tool == "subagent_launch") && args.Get("action").Str == ""
}

// noteLaunch is for a call that names one child. outer is the agent's own
// call, which for a workflow makes one such call for each child.
func (s *session) noteLaunch(outer, call, tool string, args gjson.Result) {
	task := strings.TrimSpace(args.Get("task").Str)
	if !delegates(tool, args) || task == "" {
		return
	}
	scrub := s.env.Scrubber(s.project)
	s.launches().put(call, task, launchRecord{
		Parent: s.id, Call: s.launches().key(s.id, outer),
		Name: scrub.Name(args.Get("agent").Str), Label: scrub.Line(cmp.Or(args.Get("label").Str, args.Get("key").Str), maxLabel),
	})
}

func (s *session) beginWaiting(call string) {
	l := s.launches()
	l.waiting(l.key(s.id, call)).Claim("")
}

// endWaiting puts the call's children in the background. That a call has
// returned says so better than its arguments, whose defaults are configurable.
func (s *session) endWaiting(call string, failed bool) {
	l := s.launches()
	for _, child := range l.stopWaiting(l.key(s.id, call), failed) {
		s.Other(child).Add(event.KindDescribe).Background = true
	}
}

// checkLaunch is the child's side of endWaiting, for one that had not started by then.
func (s *session) checkLaunch() {
	if s.launch != nil && !s.background {
		s.background = !s.launches().waiting(s.launch.Call).Exists()
	}
}

func (s *session) release() {
	if s.launch != nil {
		s.launch.place.Clear()
		s.launch = nil
	}
}
