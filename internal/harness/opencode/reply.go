package opencode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// reply is the model's latest reply, which OpenCode calls a step.
type reply struct {
	// calls is set once it has begun a tool call, and spoke once it has text.
	calls, spoke bool
	// silent says that it ended with neither, in a way that OpenCode runs again.
	silent bool
	// held is a bare reply to a reminder, until it is known whether a call follows.
	held     *checkin.Reading
	heldText string
	// finished is set once the core has been told that the agent may end on it.
	finished bool
	// structured says that it delivered structured output, which ends the run.
	structured bool
}

// boundary is called when the messages of a request are put together.
func (s *session) boundary() {
	if s.compacting {
		return
	}
	if s.reply.calls {
		e := s.add(meanwhile.KindBoundary)
		if !harness.Offered(s.env.Home, s.pid, harness.ReportTool) {
			e.Channel = meanwhile.ChannelText
		}
	}
	s.reply = reply{silent: s.reply.silent}
}

// request is called for each attempt.
func (s *session) request(m gjson.Result) {
	if s.compacting || m.Get("agent").Str == "title" {
		return
	}
	s.outcome, s.model = meanwhile.StateCancelled, cmp.Or(m.Get("model").Str, s.model)
	if s.reply.silent {
		s.add(meanwhile.KindRecover).Inferred = true
	} else {
		s.add(meanwhile.KindModelRequest)
	}
	s.reply = reply{}
}

// text takes a whole piece of text. This is OpenCode's last hook before an
// agent ends, but a tool call may yet follow. So the resume is offered here,
// for the plugin to withdraw if one does, and the core hears of it only when
// the reply has ended without.
func (s *session) text(text string, reminded bool) {
	if s.compacting {
		return
	}
	r := &s.reply
	r.spoke = true
	text = harness.Clip(text)
	reading := s.reader.Text(text)
	kind := meanwhile.KindText
	switch _, onlySteps := event.ReadStepLines(text); {
	case r.calls:
	case reminded && reading.Bare:
		r.held, r.heldText = &reading, text
		s.directives = []meanwhile.Directive{{Kind: meanwhile.DirectiveResume, Text: checkin.ResumeText}}
		return
	case onlySteps:
		// Only the core knows whether the agent has a status file to resume for.
		kind, r.finished = meanwhile.KindFinishing, true
	}
	e := s.add(kind)
	e.Text, e.Reading = text, &reading
}

// release adds an event that carries the held reply, if there is one.
func (s *session) release(kind meanwhile.Kind) {
	e := s.add(kind)
	e.Text, e.Reading = s.reply.heldText, s.reply.held
	s.reply.heldText, s.reply.held = "", nil
}

func (s *session) part(part gjson.Result) {
	switch kind := part.Get("type").Str; {
	case kind == "step-finish":
		s.finish(part)
	case kind == "compaction":
		s.compact(part)
	case s.compacting:
	case kind == "tool":
		s.tool(part)
	case kind == "text":
		s.add(meanwhile.KindText)
	case kind == "reasoning" && !part.Get("time.end").Exists():
		s.add(meanwhile.KindThinking)
	case kind == "reasoning":
		if reading := s.reader.Thinking(harness.Clip(part.Get("text").Str)); reading.Report != nil {
			s.add(meanwhile.KindText).Reading = &reading
		}
	}
}

func (s *session) compact(part gjson.Result) {
	// OpenCode updates the part again as it goes.
	if s.compacting {
		return
	}
	s.compacting = true
	e := s.add(meanwhile.KindCompactStart)
	switch {
	case part.Get("overflow").Bool():
		e.Reason = "overflow"
	case part.Get("auto").Bool():
		e.Reason = "threshold"
	default:
		e.Reason = "manual"
	}
}

func (s *session) finish(part gjson.Result) {
	tokens := func(key string) int64 { return max(0, part.Get("tokens."+key).Int()) }
	input, output := tokens("input")+tokens("cache.read")+tokens("cache.write"), tokens("output")+tokens("reasoning")
	if input > 0 || output > 0 {
		e := s.add(meanwhile.KindUsage)
		e.InputTokens, e.OutputTokens = input, output
	}
	switch r, reason := &s.reply, part.Get("reason").Str; {
	case s.compacting:
	case r.structured:
		s.outcome = meanwhile.StateDone
	case r.calls:
	case reason == "unknown" && !r.spoke:
		r.silent = true
	default:
		s.outcome = meanwhile.StateDone
		if !r.finished {
			s.release(meanwhile.KindFinishing)
		}
	}
}
