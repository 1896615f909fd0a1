package opencode

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// session decodes the messages of one OpenCode session, which is one agent.
// Those whose type has no dot are the plugin's own; the rest are OpenCode's
// hooks and bus events, under their own names.
type session struct {
	// These belong to the message being decoded.
	harness.Builder
	env  harness.Env
	call harness.Call

	id, parent, name, label, project, model string
	pid                                     int
	background, asides                      bool
	task                                    string

	// running is set from a start until OpenCode calls the session idle.
	running bool
	run
}

// run is what is known of the work on one prompt.
type run struct {
	// outcome is how the run ends if the session goes idle now. Only a final
	// reply makes it done: an abort between two requests has no event.
	outcome    meanwhile.State
	failure    *meanwhile.RetryError
	compacting bool
	// questions holds the ids of the prompts that wait for the user.
	questions map[string]bool
	reply     reply
}

func (s *session) decode(env harness.Env, payload []byte) (harness.Call, error) {
	m := gjson.ParseBytes(payload)
	s.env, s.call = env, harness.Call{}
	s.build()
	switch kind := m.Get("type").Str; {
	case kind == "definitions":
		return harness.Call{}, noteStepTables(env, m)
	case kind == "view":
		s.id, s.project = m.Get("session").Str, m.Get("directory").Str
		s.build()
	case kind == "start":
		s.start(m)
	case s.id == "":
		return harness.Call{}, errors.New("no start has named the session")
	case kind == "title":
		if title := m.Get("title").Str; s.parent == "" && !harness.Opening(title, s.task) {
			s.Titled(title)
		}
	case kind == "close":
		s.close()
	case s.running:
		s.work(kind, m)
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
		e.Harness, e.Project, e.PID, e.Model, e.StopsAtOnce = name, s.project, s.pid, s.model, true
		e.Parent, e.Name, e.Label, e.Background = s.parent, s.name, s.label, s.background
		e.Asides = new(s.asides)
	}
}

func (s *session) start(m gjson.Result) {
	agent, prompt := m.Get("agent").Str, m.Get("prompt")
	*s = session{
		env: s.env, id: m.Get("session").Str, parent: m.Get("parent").Str, name: "main", project: m.Get("directory").Str,
		model: m.Get("model").Str, pid: int(m.Get("pid").Int()), background: m.Get("background").Bool(), running: true,
		asides: m.Get("asides").Bool(),
	}
	s.task = harness.Clip(prompt.Str)
	s.build()
	// A main agent's first title is a placeholder, or may be a prompt.
	if s.parent != "" {
		s.name, s.label = agent, strings.TrimSuffix(m.Get("title").Str, " (@"+agent+" subagent)")
	}
	e := s.Add(meanwhile.KindStart)
	if agent == "plan" {
		e.Mode = "plan"
	}
	s.outcome = meanwhile.StateCancelled
	if !prompt.Exists() {
		// The user runs a shell command or a compaction, and no reply is owed.
		s.outcome, e.Then = meanwhile.StateDone, meanwhile.KindIdle
		return
	}
	channel := meanwhile.ChannelText
	if harness.Offered(s.env.Home, s.pid, harness.StepTool) {
		channel = meanwhile.ChannelTool
	}
	e.Plan, e.Dispatch = event.ReadPlan(m.Get("definition").Str, channel), event.ReadDispatch(prompt.Str)
	e.TurnLimit = int(m.Get("steps").Int())
}

func (s *session) work(kind string, m gjson.Result) {
	switch kind {
	case "background":
		s.background = true
		s.Add(event.KindDescribe)
	case "experimental.chat.messages.transform":
		s.boundary()
	case "chat.headers":
		s.request(m)
	case "experimental.text.complete":
		s.text(m.Get("text").Str)
	case "message.part.updated":
		s.part(m.Get("part"))
	case "output":
		s.Wrote(m.Get("callID").Str, m.Get("tail").Str)
	case "session.compacted":
		s.compacting = false
		s.Add(meanwhile.KindCompactEnd)
	case "todo.updated":
		s.Todos("", m.Get("todos"), "content")
	case "permission.asked", "question.asked":
		s.ask(strings.TrimSuffix(kind, ".asked"), m)
	case "permission.replied", "question.replied", "question.rejected":
		s.answered(m.Get("requestID").Str)
	case "session.error":
		// An overflow is among these, and stands unless a reply follows its compaction.
		s.outcome, s.failure = meanwhile.StateFailed, &meanwhile.RetryError{Code: m.Get("error.name").Str, ProviderStatus: int(m.Get("error.status").Int())}
		if m.Get("error.name").Str == "MessageAbortedError" {
			s.outcome = meanwhile.StateCancelled
		}
	case "session.status":
		s.status(m.Get("status"))
	}
}

func (s *session) status(status gjson.Result) {
	switch status.Get("type").Str {
	case "retry":
		if s.compacting {
			return // nothing would bring the compaction back on the row
		}
		e := s.Add(meanwhile.KindRetry)
		e.Attempt, e.RetryDelayMs = int(status.Get("attempt").Int())+1, max(0, status.Get("next").Int()-s.env.Now.UnixMilli())
		e.Error = &meanwhile.RetryError{Message: harness.Clip(status.Get("message").Str)}
	case "idle":
		s.running = false
		if s.parent == "" && s.outcome == meanwhile.StateDone {
			s.Add(meanwhile.KindIdle)
		} else if end := s.Ends(s.outcome); s.outcome == meanwhile.StateFailed {
			end.Error = s.failure
		}
	}
}

// close is no Exit: each child tells of its own end.
func (s *session) close() {
	switch {
	case s.running:
		s.running = false
		s.Ends(meanwhile.StateCancelled)
	case s.parent == "":
		s.Add(meanwhile.KindEnd)
	}
}

func (s *session) ask(reason string, m gjson.Result) {
	if s.questions == nil {
		s.questions = map[string]bool{}
	}
	s.questions[m.Get("id").Str] = true
	call := harness.ToolCall{ID: m.Get("tool.callID").Str}
	if call.ID != "" && m.Get("metadata.command").Exists() {
		call.Input, call.Shell = m.Get("metadata"), true
	}
	// The question may come before its call is seen to run, which must not count as the answer.
	s.Asks(reason, call)
}

func (s *session) answered(id string) {
	delete(s.questions, id)
	if len(s.questions) == 0 {
		s.Add(meanwhile.KindInputGiven)
	}
}
