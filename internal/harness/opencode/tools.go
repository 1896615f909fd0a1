package opencode

import (
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/native"
	"github.com/meanwhile/meanwhile/internal/home"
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
		e.Call, e.Tool, e.Digest = call, tool, s.env.Digest(input.Raw)
	default:
		s.reply.structured = s.reply.structured || tool == "StructuredOutput" && status == "completed"
		e := s.add(meanwhile.KindToolEnd)
		e.Call, e.Tool, e.Digest = call, tool, s.env.Digest(state.Get("output").Str+state.Get("error").Str)
		e.Failed = status == "error" || state.Get("metadata.exit").Int() != 0
	}
}

func (s *session) ownCall(tool string, input gjson.Result) {
	if tool == toolPrefix+harness.StepTool {
		s.add(meanwhile.KindStep).Action = native.StepAction(input)
		return
	}
	e := s.add(meanwhile.KindReport)
	reading := s.reader.Fields(meanwhile.Report{
		Current: input.Get("current").Str, Why: input.Get("why").Str, Found: input.Get("found").Str, Next: input.Get("next").Str,
	})
	e.Reading = &reading
}

func (s *session) todos(todos gjson.Result) {
	statuses := map[string]string{"pending": "PENDING", "in_progress": "IN_PROGRESS", "completed": "COMPLETE", "cancelled": "SKIPPED"}
	var steps []meanwhile.Step
	for _, todo := range todos.Array() {
		steps = append(steps, meanwhile.Step{Name: todo.Get("content").Str, Status: statuses[todo.Get("status").Str]})
	}
	if len(steps) > 0 {
		s.add(meanwhile.KindStep).Steps = steps
	}
}

const stepTablesFile = "step-tables"

// noteStepTables leaves word for the MCP server, which starts next. Only
// OpenCode can say which agents its many sources of config add up to.
func noteStepTables(env harness.Env, m gjson.Result) error {
	found := slices.ContainsFunc(m.Get("definitions").Array(), func(definition gjson.Result) bool {
		plan := event.ReadPlan(definition.Str, "")
		return len(plan.Modes) > 0 && !plan.ByHand
	})
	if !found {
		return nil
	}
	return home.WriteFile(env.Home.Session(int(m.Get("pid").Int()), stepTablesFile), nil)
}

func hasStepTables(env harness.Env, s harness.Session) bool {
	_, err := os.Stat(env.Home.Session(s.PID, stepTablesFile))
	return err == nil
}
