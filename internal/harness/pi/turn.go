package pi

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// turn is one model call and the tool calls in its reply.
type turn struct {
	// requesting is set until the turn's request has gone out. Pi makes others,
	// to keep the prompt cache warm, which the agent does not wait for.
	requesting bool
	// replying is set from then until the reply is whole.
	replying bool
	status   int
	failure  *meanwhile.RetryError

	// calls holds the open calls.
	calls map[string]role
	edits edits
	// terminating counts the results that ask Pi to end the run.
	terminating int64
	prompting   bool
}

// work decodes what happens within a run.
func (s *session) work(kind string, m gjson.Result) {
	t := &s.turn
	s.checkLaunch()
	switch kind {
	case "turn_start":
		*t = turn{requesting: true}
	case "before_provider_request":
		if t.requesting {
			t.requesting, t.replying = false, true
			s.Add(meanwhile.KindModelRequest)
		}
	case "after_provider_response":
		t.status = int(m.Get("status").Int())
	case "message_update":
		switch m.Get("assistantMessageEvent.type").Str {
		case "thinking_start":
			s.Add(meanwhile.KindThinking)
		case "text_start", "toolcall_start":
			s.Add(meanwhile.KindText)
		}
	case "message_end":
		s.reply(m.Get("message"), m.Get("signalAborted").Bool())
	case "tool_execution_update":
		// A call that delegates is updated with its children's progress.
		call := m.Get("toolCallId").Str
		if does, open := t.calls[call]; open && does == works {
			s.Wrote(call, m.Get("tail").Str)
		}
	case "tool_execution_end":
		s.toolEnd(m)
	case "ui_prompt_start":
		s.dialogOpens(m.Get("kind").Str)
	case "ui_prompt_end":
		s.dialogCloses()
	case "turn_end":
		s.turnEnd(m)
	case "agent_end":
		s.retry()
	}
}

func (s *session) reply(message gjson.Result, aborted bool) {
	if message.Get("role").Str != "assistant" {
		return
	}
	t := &s.turn
	t.requesting, t.replying = false, false
	usage := message.Get("usage")
	// Only replies count: a delegating call's result repeats what its children used.
	cached := usage.Get("cacheRead").Int()
	s.Spent("", harness.Usage{
		Input: usage.Get("input").Int() + cached + usage.Get("cacheWrite").Int(), Cached: cached,
		Output: usage.Get("output").Int(), CostUSD: usage.Get("cost.total").Float(),
	})
	switch reason := message.Get("stopReason").Str; {
	case aborted || reason == "aborted":
		s.outcome = meanwhile.StateCancelled
	case reason == "error":
		s.outcome, t.failure = meanwhile.StateFailed, readFailure(message.Get("errorMessage").Str, t.status)
		s.failures++
	default:
		s.outcome, s.failures = meanwhile.StateDone, 0
		if content := message.Get("content"); content.Get(`#(type=="toolCall")`).Exists() {
			s.Said("", harness.Blocks(content))
		} else {
			s.finishing(harness.Blocks(content))
		}
	}
}

// finishing ends nothing, since an extension may continue the run until Pi settles.
func (s *session) finishing(m harness.Message) {
	e := s.Finishing("", m)
	e.RequestFollows = true
	// With no screen, pi-subagents 0.88.1 holds the run for its background
	// children. An agent that tries to stop is shown as waiting for those.
	if s.hasLaunches() {
		e.Then, e.Pending = meanwhile.KindIdle, true
	}
}

func (s *session) toolStart(m gjson.Result) {
	call, tool, args := m.Get("toolCallId").Str, m.Get("toolName").Str, m.Get("args")
	does, path, outer := s.roleOf(tool, args), s.pathOf(tool, args), m.Get("parentToolCallId").Str
	s.turn.edits.begin(call, cmp.Or(outer, call), tool, path, args)
	// A call that a tool makes is part of that tool's work.
	if outer != "" {
		if does == delegates {
			s.noteLaunches(outer, call, args)
		}
		return
	}
	if s.turn.calls == nil {
		s.turn.calls = map[string]role{}
	}
	s.turn.calls[call] = does
	if does == waits {
		// A wait has no input to compare: it times out and is called again, which is no loop.
		s.CallStarts(harness.ToolCall{ID: call, Tool: tool}).Waits = true
		return
	}
	if tool == "contact_supervisor" && args.Get("reason").Str == "progress_update" {
		s.UpdateText(call, strings.TrimPrefix(args.Get("message").Str, "UPDATE:")) // pi-subagents asks for this prefix
	}
	e := s.CallStarts(harness.ToolCall{ID: call, Tool: tool, Input: args, Shell: tool == "bash" || tool == "powershell", Path: path})
	shell := harness.Shell{Shape: event.Shape{Variable: "PI_SESSION_ID", Before: " -c "}, GivesWay: true}
	e.Tie = s.Tie(harness.ToolCall{Input: args, Shell: tool == "bash"}, shell, s.id)
	if does == delegates {
		e.Spawn = &event.Spawn{Name: args.Get("agent").Str, Label: args.Get("label").Str}
		s.beginWaiting(call)
		s.noteLaunches(call, call, args)
	}
}

func (s *session) toolEnd(m gjson.Result) {
	call, failed := m.Get("toolCallId").Str, m.Get("isError").Bool()
	s.turn.edits.end(call, m.Get("result.patch").Str, failed)
	does, open := s.turn.calls[call]
	if !open {
		return
	}
	delete(s.turn.calls, call)
	if m.Get("result.terminate").Bool() {
		s.turn.terminating++
	}
	if does == delegates {
		s.endWaiting(call, failed)
	}
	e := s.CallEnds(harness.ToolCall{ID: call, Tool: m.Get("toolName").Str}, m.Get("result.content").Raw, false)
	// A tool may fail after the edits that it called have been made.
	for _, edit := range s.turn.edits.made[call] {
		edit.AddTo(e)
	}
	// An interrupt ends every open call as an error.
	e.Failed = failed && !m.Get("signalAborted").Bool()
}

func (s *session) turnEnd(m gjson.Result) {
	results := m.Get("toolResults").Int()
	switch {
	case m.Get("signalAborted").Bool():
		// Pi calls a turn whose tool was interrupted completed.
		s.outcome = meanwhile.StateCancelled
	case s.outcome == meanwhile.StateDone && results > s.turn.terminating:
		e := s.Add(meanwhile.KindBoundary)
		e.Channel, e.RequestFollows = channel, true
		e.Withhold = cmp.Or(s.nearCompaction(m), behindQueue(m))
	}
}

// nearCompaction guards against a reminder that Pi would keep in place of the
// tool results before it, which the model would then never see.
func (s *session) nearCompaction(m gjson.Result) string {
	const margin = 2000 // tokens: the reminder, and the error of Pi's estimate
	tokens, window := m.Get("usage.tokens").Int(), m.Get("usage.contextWindow").Int()
	if reserve, compacts := s.settings.reserve(m.Get("provider").Str + "/" + s.model); compacts && window > 0 && tokens+margin > window-reserve {
		return "compaction-near"
	}
	return ""
}

// behindQueue is for Pi 0.86.1, where a reminder travels in the user's queue.
// Behind another message it would arrive a turn late, without the guard.
func behindQueue(m gjson.Result) string {
	if m.Get("queued").Bool() {
		return "message-queued"
	}
	return ""
}
