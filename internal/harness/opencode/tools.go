package opencode

import (
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// tool follows a call by its part, since one that fails fires no hook. The
// plugin sends a part once for each status.
func (s *session) tool(part gjson.Result) {
	call, tool, state := part.Get("callID").Str, part.Get("tool").Str, part.Get("state")
	status, input := state.Get("status").Str, state.Get("input")
	ours := tool == toolPrefix+harness.ReportTool || tool == toolPrefix+harness.StepTool
	s.reply.calls = true
	switch {
	case status == "pending":
		s.release(meanwhile.KindText) // the model is writing the call
	case ours && status == "running":
		s.ownCall(tool, input)
	case ours:
	case status == "running":
		e := s.add(meanwhile.KindToolStart)
		e.Call, e.Tool, e.Digest = call, tool, s.env.Digest(harness.Subject(input, tool == "bash"))
	case status == "completed" || status == "error":
		s.reply.structured = s.reply.structured || tool == "StructuredOutput" && status == "completed"
		e := s.add(meanwhile.KindToolEnd)
		e.Call, e.Tool, e.Digest = call, tool, s.env.Digest(state.Get("output").Str+state.Get("error").Str)
		e.Failed = status == "error" || state.Get("metadata.exit").Int() != 0
	}
}

func (s *session) ownCall(tool string, input gjson.Result) {
	if tool == toolPrefix+harness.StepTool {
		s.add(meanwhile.KindStep).Action = harness.StepAction(input)
		return
	}
	e := s.add(meanwhile.KindReport)
	reading := s.reader.Fields(harness.Report(input))
	e.Reading = &reading
}

func (s *session) todos(todos gjson.Result) {
	if steps := harness.Todos(todos, "content"); len(steps) > 0 {
		s.add(meanwhile.KindStep).Steps = steps
	}
}
