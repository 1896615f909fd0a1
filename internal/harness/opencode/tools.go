package opencode

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// tool follows a call by its part, since one that fails fires no hook. The
// plugin sends a part once for each status.
func (s *session) tool(part gjson.Result) {
	tool, state := part.Get("tool").Str, part.Get("state")
	call := harness.ToolCall{ID: part.Get("callID").Str, Tool: tool, Input: state.Get("input"), Shell: tool == "bash"}
	ours := tool == toolPrefix+harness.ReportTool || tool == toolPrefix+harness.StepTool
	s.reply.calls, s.reply.works = true, s.reply.works || !ours
	switch status := state.Get("status").Str; {
	case status == "pending":
		s.Add(meanwhile.KindText) // the model is writing the call
	case ours && status == "running":
		call.Tool = strings.TrimPrefix(tool, toolPrefix)
		s.OwnCall(call)
	case ours:
	case status == "running":
		s.CallStarts(call)
	case status == "completed" || status == "error":
		s.reply.structured = s.reply.structured || tool == "StructuredOutput" && status == "completed"
		s.CallEnds(call, state.Get("output").Str+state.Get("error").Str, status == "error" || state.Get("metadata.exit").Int() != 0)
	}
}
