package pi

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// session decodes the messages of one Pi session, which is one agent.
type session struct {
	// These belong to the message being decoded.
	harness.Builder
	env  harness.Env
	call harness.Call

	id, project, model string
	pid                int
	lineage
	settings settings
	waitTool string
	task     string
	// asides is what the extension last said. An older one says nothing.
	asides bool

	// running is set from a prompt until Pi has settled.
	running    bool
	compacting bool
	// outcome is how the run ends if Pi settles now.
	outcome meanwhile.State
	// failures counts the failed requests in a row.
	failures int
	turn     turn
}

func (s *session) decode(env harness.Env, payload []byte) (harness.Call, error) {
	m := gjson.ParseBytes(payload)
	kind := m.Get("type").Str
	s.env, s.call = env, harness.Call{}
	s.build()
	if kind == "session_start" {
		s.open(m)
	}
	if s.id == "" {
		return harness.Call{}, errors.New("no session_start has named the session")
	}
	if given := m.Get("settings"); given.IsObject() {
		s.settings = settings{given}
	}
	s.model = cmp.Or(m.Get("model").Str, s.model)
	if given := m.Get("asides"); given.IsBool() {
		s.asides = given.Bool()
	}
	s.followHeir()

	switch kind {
	case "before_agent_start":
		s.prompt(m)
		s.title(m)
	case "session_info_changed":
		s.title(m)
	case "agent_start":
		// A retry starts again within its run, and on Pi 0.86.1 a run that an
		// extension triggers has no before_agent_start.
		if !s.running {
			s.prompt(m)
		}
	case "session_before_compact":
		s.compact(m.Get("reason").Str)
	case "session_compact", "session_compact_failed":
		s.compacting = false
		if s.running || s.isMain() {
			s.Add(meanwhile.KindCompactEnd)
		}
	case "agent_settled":
		s.settle(m.Get("aborted").Bool())
	case "session_shutdown":
		s.shutDown(m.Get("reason").Str)
	case "tool_execution_start":
		s.toolStart(m) // a background workflow makes calls while its agent is idle
	default:
		if s.running {
			s.work(kind, m)
		}
	}
	return s.call, nil
}

// build must follow a change of session.
func (s *session) build() {
	s.call.Session = harness.Session{Root: s.id, PID: s.pid, Project: s.project}
	s.Builder = harness.NewBuilder(s.env, &s.call, s.id, func() string { return s.task })
	s.call.TaskOf = func(string) string { return s.task }
	s.Ordered = true
	s.Who = func(e *event.Event) {
		e.Harness, e.Project, e.PID, e.Model = name, s.project, s.pid, s.model
		e.Parent, e.Guess, e.Name, e.Label, e.Background = s.parent, s.guess, s.name, s.label, s.background
		e.Asides, e.StopsAtOnce = new(s.asides), true
	}
}

func (s *session) open(m gjson.Result) {
	*s = session{env: s.env, id: m.Get("session").Str, pid: int(m.Get("pid").Int()), project: m.Get("cwd").Str, model: m.Get("model").Str}
	s.build()
	s.asides = m.Get("asides").Bool()
	s.settings, s.waitTool = readSettings(s.env, s.project), readWaitTool(s.env)
	s.lineage = s.findRoot(m.Get("mode").Str, m.Get("inherited").Str)
	switch reason := m.Get("reason").Str; {
	case !s.known:
	case reason == "new" || reason == "resume" || reason == "fork":
		s.inherit()
	default:
		s.Opens()
	}
}

func (s *session) prompt(m gjson.Result) {
	prompt, definition := m.Get("prompt").Str, m.Get("definition").Str
	if !s.known {
		s.identify(prompt, definition, m.Get("sessionName").Str)
		s.followHeir()
	}
	s.running, s.outcome, s.failures, s.turn = true, meanwhile.StateDone, 0, turn{}
	s.task = harness.Clip(prompt)
	e := s.Add(meanwhile.KindStart)
	e.RequestFollows = true
	e.Plan, e.Dispatch = event.ReadPlan(definition, channel), event.ReadDispatch(prompt)
}

// title takes the name that the user has given a session. A child's is its launcher's.
func (s *session) title(m gjson.Result) {
	if s.isMain() {
		s.Titled(m.Get("sessionName").Str)
	}
}

func (s *session) compact(reason string) {
	switch {
	case s.running:
	case s.isMain():
		s.Opens() // its last run may have been interrupted
	default:
		return // a child exists only for its runs
	}
	s.compacting = true
	s.Add(meanwhile.KindCompactStart).Reason = reason
}

// settle ends a run. agent_end does not: retries and compaction come after it.
func (s *session) settle(aborted bool) {
	if !s.running {
		return
	}
	s.running = false
	s.release()
	if aborted {
		s.outcome = meanwhile.StateCancelled
	}
	if s.isMain() && s.outcome == meanwhile.StateDone {
		s.Add(meanwhile.KindIdle)
		return
	}
	s.Ends(s.outcome).Error = s.turn.failure
}

// shutDown is no Exit: a child in a process of its own outlives its parent,
// and tells of its own end.
func (s *session) shutDown(reason string) {
	switch {
	case reason == "reload":
	case s.running:
		s.settle(true)
	case s.isMain():
		s.Add(meanwhile.KindEnd)
	}
}
