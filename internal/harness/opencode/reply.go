package opencode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// reply is the model's latest reply, which OpenCode calls a step.
type reply struct {
	// calls is set once it has begun a tool call, works if that is not to one
	// of meanwhile's, and spoke once it has text.
	calls, works, spoke bool
	// silent says that it ended with neither, in a way that OpenCode runs again.
	silent bool
	// structured says that it delivered structured output, which ends the run.
	structured bool
}

// boundary is called when the messages of a request are put together.
func (s *session) boundary() {
	if s.compacting {
		return
	}
	if s.reply.calls {
		e := s.Add(meanwhile.KindBoundary)
		e.OwnCallsOnly = !s.reply.works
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
		s.Add(meanwhile.KindRecover).Inferred = true
	} else {
		s.Add(meanwhile.KindModelRequest)
	}
	s.reply = reply{}
}

// text takes a whole piece of text. This is OpenCode's last hook before an
// agent ends, but a tool call may yet follow. If one does, the plugin withdraws a resume.
func (s *session) text(text string) {
	if s.compacting {
		return
	}
	s.reply.spoke = true
	if s.reply.calls {
		s.Said("", harness.Message{Text: text})
	} else {
		s.Finishing("", harness.Message{Text: text}).Tentative = true
	}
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
		s.Add(meanwhile.KindText)
	case kind == "reasoning" && !part.Get("time.end").Exists():
		s.Add(meanwhile.KindThinking)
	case kind == "reasoning":
		s.Said("", harness.Message{Thinking: part.Get("text").Str})
	}
}

func (s *session) compact(part gjson.Result) {
	// OpenCode updates the part again as it goes.
	if s.compacting {
		return
	}
	s.compacting = true
	e := s.Add(meanwhile.KindCompactStart)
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
	s.Spent("", harness.Usage{
		Input: tokens("input") + tokens("cache.read") + tokens("cache.write"), Cached: tokens("cache.read"),
		Output: tokens("output") + tokens("reasoning"), CostUSD: part.Get("cost").Float(),
	})
	switch r, reason := &s.reply, part.Get("reason").Str; {
	case s.compacting:
	case r.structured:
		s.outcome = meanwhile.StateDone
	case r.calls:
	case reason == "unknown" && !r.spoke:
		r.silent = true
	default:
		s.outcome = meanwhile.StateDone
		if !r.spoke {
			s.Finishing("", harness.Message{}).Late = true // no hook is left from which to resume it
		}
	}
}
