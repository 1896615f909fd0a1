package opencode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// tool follows a call by its part, since one that fails fires no hook. The
// plugin sends a part once for each status.
func (s *session) tool(part gjson.Result) {
	tool, state := part.Get("tool").Str, part.Get("state")
	call := harness.ToolCall{ID: part.Get("callID").Str, Tool: tool, Input: state.Get("input"), Shell: tool == "bash"}
	switch tool {
	case "bash", "task": // 1.19.5 no longer asks for a command's description, but passes one on
		call.Description = call.Input.Get("description").Str
	case "read", "write", "edit":
		call.Path = call.Input.Get("filePath").Str
	}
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
		s.CallStarts(call).Tie = s.Tie(call, shell(), part.Get("sessionID").Str+" "+call.ID)
	case status == "completed" || status == "error":
		s.reply.structured = s.reply.structured || tool == "StructuredOutput" && status == "completed"
		e := s.CallEnds(call, state.Get("output").Str+state.Get("error").Str, status == "error" || state.Get("metadata.exit").Int() != 0)
		for _, edit := range editsOf(call, state.Get("metadata")) {
			edit.AddTo(e)
		}
	}
}

// editsOf reads a call's own result. OpenCode's patch parts compare the work
// tree, and so give one agent's files to all that ran beside it.
func editsOf(call harness.ToolCall, metadata gjson.Result) (edits []harness.Edit) {
	add := func(path string, counts gjson.Result) {
		edits = append(edits, harness.Edit{Path: path, Added: int(counts.Get("additions").Int()), Removed: int(counts.Get("deletions").Int())})
	}
	switch call.Tool {
	case "write":
		return []harness.Edit{{Path: cmp.Or(metadata.Get("filepath").Str, call.Path), Added: harness.CountLines(call.Input.Get("content").Str)}}
	case "edit":
		add(cmp.Or(metadata.Get("filediff.file").Str, call.Path), metadata.Get("filediff"))
	case "apply_patch":
		for _, file := range metadata.Get("files").Array() {
			add(cmp.Or(file.Get("movePath").Str, file.Get("filePath").Str), file)
		}
	}
	return edits
}

// shell has the variable that the plugin sets. It holds the session's id too, since a provider may repeat a call's.
func shell() harness.Shell { return harness.Shell{Shape: event.Shape{Variable: "MEANWHILE_CALL"}} }
