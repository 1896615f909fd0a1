package pi

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// maxLaunches bounds the children of one call that are noted, since each takes a file.
const maxLaunches = 256

// role is what a call has to do with children.
type role int

const (
	works role = iota
	delegates
	waits
)

func (s *session) roleOf(tool string, args gjson.Result) role {
	switch tool {
	case "subagent", "subagent_run", "subagent_launch":
		// pi-subagents manages running children through the same tool, with an action.
		if args.Get("action").Str == "" {
			return delegates
		}
	case s.waitTool, "subagent_wait": // its name in earlier releases
		return waits
	}
	return works
}

// readWaitTool returns the name of pi-subagents' tool that waits for background children.
func readWaitTool(env harness.Env) string {
	config, _ := harness.ReadSettings(filepath.Join(userFolder(env), "extensions", "subagent", "config.json"))
	return cmp.Or(gjson.Get(config, "waitTool.name").Str, "bg_wait")
}

// noteLaunches is for a call that delegates. outer is the agent's own call,
// which for a workflow makes one such call for each child.
func (s *session) noteLaunches(outer, call string, args gjson.Result) {
	s.noteLaunch(outer, call, 0, args, args.Get("task").Str)
	// Pi's example extension takes several children in one call.
	children := slices.Concat(args.Get("tasks").Array(), args.Get("chain").Array())
	for i, child := range children[:min(len(children), maxLaunches)] {
		// A step of a chain is known by what precedes the last one's output.
		beginning, _, _ := strings.Cut(child.Get("task").Str, "{previous}")
		s.noteLaunch(outer, call+"/"+strconv.Itoa(i), i, child, beginning)
	}
}

func (s *session) noteLaunch(outer, id string, order int, child gjson.Result, task string) {
	if strings.TrimSpace(child.Get("task").Str) == "" {
		return
	}
	scrub, l := s.env.Scrubber(s.project), s.launches()
	l.put(id, strings.TrimSpace(task), launchRecord{
		Parent: s.id, Call: l.key(s.id, outer), Order: order,
		Name: scrub.Name(child.Get("agent").Str), Label: scrub.Line(cmp.Or(child.Get("label").Str, child.Get("key").Str), maxLabel),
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

// hasLaunches reports whether a child of the agent's is running or yet to start.
func (s *session) hasLaunches() bool {
	return slices.ContainsFunc(s.launches().records(), func(r *launchRecord) bool { return r.Parent == s.id })
}

// hasChild reports whether a child of the call is running.
func (s *session) hasChild(call string) bool {
	l := s.launches()
	key := l.key(s.id, call)
	return slices.ContainsFunc(l.records(), func(r *launchRecord) bool { return r.Call == key && r.child() != "" })
}
